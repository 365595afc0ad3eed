### The options page.

## options.tsx

options-title = FSB settings

## agents.tsx

on-this-computer = On this computer
through-the-stock-server = Through the stock server
from-the-cloud = From the cloud
replay = Replay
uploaded = Uploaded
bridge-port = Bridge port
bridge-port-hint = The port on this computer where fsb mcp waits for the extension.
agents-at-once = Agents at once
agents-at-once-hint = A further agent is turned away until one ends or is released.
triggers-at-once = Triggers at once
triggers-at-once-hint = A trigger watches a page for an agent, until its condition is met.
at-work = At work
agents-empty = No agent is using this browser.
agents-at-work = Agents at work
count-tabs =
    { $count ->
        [one] { $count } tab
       *[other] { $count } tabs
    }
last-call-time = Last call { $time }
agent-holds = Holds { $tabs }
release-name = Release { $name }
release-agent-hint = Frees its tabs for other agents, and leaves them open
connected = Connected
no-client-is-running = No client is running
off = Off
local-client-hint = Run { $install } to set one up, or { $doctor } to find a fault.
bridge-toggle = Let MCP clients on this computer use the browser
bridge-toggle-hint = They connect through fsb mcp, and need no server.
change-reports-toggle = Tell agents what each action changed
change-reports-hint = It often saves an agent from reading the page again.
uploads = Uploads
uploads-empty = No agent has tried to upload a file.
uploads-detail = The latest files that agents tried to give to a site. Their names and paths are not kept.
unknown-site = Unknown site
limits = Limits

## remote-access.tsx

for-30-days = For 30 days
for-1-year = For 1 year
new-access = New access
new-access-detail = Give this to the agent's MCP client now. The token is shown only once, and whoever has it can act as you.
url = URL
authorization-header = Authorization header
client-configuration = Client configuration
address-only-computer = Only this computer can open this address.
address-only-network = Only your network can open this address.
needs-public-url = An agent in the cloud needs a server with a public { $setting }.
copy-configuration = Copy configuration
access-name-placeholder = Research agent
access-lifetime = Access lifetime
only-these-sites = Only these sites
access-sites-hint = One site a line, subdomains included. Leave it empty for every site but those that you never share.
create-access = Create access
access-foreign = Not created in this browser, so its calls are refused
access-only = Only { $sites }
every-site = Every site
remote-access-detail = An MCP client anywhere can work in this browser through your server. You are asked each time before it touches a local file.
remote-access-stopped = Sharing is stopped, so their calls are refused until you resume in the popup.
agent-access = Agent access
last-used-time = Last used { $time }

## capabilities.tsx

ready = Ready
pending = Pending
worked = Worked
you-approved-it = You approved it
not-approved = Not approved
show-more = Show { $count } more
recipes = Recipes
search-recipes = Search recipes
recipes-placeholder = What do you want done?
recipes-total =
    { $count ->
        [one] { $count } recipe. A recipe is pending until it has worked in this browser.
       *[other] { $count } recipes. A recipe is pending until it has worked in this browser.
    }
remove = Remove
audit-log = Audit log
audit-empty = No agent has called a recipe.
audit-detail = The latest calls. Their arguments, addresses and answers are not kept here.
method-on-origin = { $method } on { $origin }
capabilities-detail = A recipe lets an agent call a site’s own API from its tab, with your login.
capabilities-empty = There are none yet. Import a file, learn from a tab, or find a pack.

## import.tsx

login-cookies = Cookies
login-csrf-cookie = Cookies, and a CSRF token from a cookie
login-csrf-page = Cookies, and a CSRF token in the page
login-csrf-request = Cookies, and a CSRF token from a request
login-bearer = A bearer token in the page’s storage
login-none = No login
cookie-name = Cookie name
header-name = Header name
css-selector = CSS selector
path-to-ask = Path to ask
field-of-its-answer = Field of its answer
storage-key = Storage key
json-field = Field, if the value is JSON
openapi-summary =
    { $count ->
        [one] The document has { $count } operation. Say where they run, and how the site knows you.
       *[other] The document has { $count } operations. Say where they run, and how the site knows you.
    }
api-address = Address of the API
login = Login
import = Import
import-nothing = No operation can be imported. { $reason }
imported-recipes =
    { $count ->
        [one] Imported { $count } recipe as { $id }.
       *[other] Imported { $count } recipes as { $id }.
    }
import-title = Import
import-recipes-detail = An OpenAPI 3 or Swagger 2 document in JSON or YAML, a signed pack, or your own recipes.
reading = Reading…
count-operations-left-out =
    { $count ->
        [one] { $count } operation left out
       *[other] { $count } operations left out
    }
operations-left-out = Operations left out

## learn.tsx

learn-no-tab = Open the site in another tab first.
tab = Tab
start-learning = Start learning
learn-sensitive = This site may hold money, mail or health records. Let FSB listen to it all the same.
learn-listening = Listening to { $origin } until { $time }. Go to its tab and do what an agent should be able to do.
learn-stopped = No longer listening to { $origin }.
requests-heard = Requests heard
learn-review-hint = A name can look like a word. Untick any path that still holds something personal.
learn-skipped =
    { $count ->
        [one] { $count } request left out, for a body or a token that a recipe cannot reproduce.
       *[other] { $count } requests left out, for a body or a token that a recipe cannot reproduce.
    }
keep-recipes =
    { $count ->
        [one] Keep { $count } recipe
       *[other] Keep { $count } recipes
    }
stop-listening = Stop listening
discard = Discard
learn-from-a-tab = Learn from a tab
learn-detail = FSB listens to the requests that a page makes to its own site. It keeps their paths and the names of their fields, without values or tokens.

## packs.tsx

own-signer = this browser
pack-author = The author of { $name }
installed-recipes =
    { $count ->
        [one] Installed { $count } recipe as { $id }.
       *[other] Installed { $count } recipes as { $id }.
    }
pack-summary =
    { $count ->
        [one] { $name } has { $count } recipe for { $origin }
       *[other] { $name } has { $count } recipes for { $origin }
    }
pack-requests = The pack’s requests
pack-trusted = Its signatures hold, and you trust its key: { $signer }.
pack-untrusted = Its signatures hold, but you do not trust its key yet. Its recipes would run with your login, so check with its author that this key is theirs: { $key }
install = Install
trust-and-install = Trust the key and install
count-recipes =
    { $count ->
        [one] { $count } recipe
       *[other] { $count } recipes
    }
revision-number = Revision { $revision }
installed = Installed
review = Review
packs-on-the-hub = Packs on the hub
published-by-you = Published by you
published-packs = Published packs
withdraw = Withdraw
trusted-keys = Trusted keys
trusted-keys-detail = A pack’s recipe runs only while its key is trusted. Its signature is checked at every call.
trusted-keys-empty = So far you trust only this browser’s key.
public-key = Public key
whose-it-is = Whose it is
trust = Trust
own-key = This browser’s key

## sites.tsx

imported = Imported
learned = Learned
from-a-pack = From a pack
allowed = Allowed
ask-me-each-time = Ask me each time
share-all = All { $count }
share-ready = The { $ready } that worked
recipes-to-share = Recipes to share
download-pack = Download pack
publish = Publish
signing = Signing…
published = Published.
pack-keeps-signatures = The pack keeps its author’s signatures.
publish-pack-hint = Anyone can read a pack on the hub. It replaces your earlier one for { $origin }.
ask-only-before-deleting = Ask only before deleting
sensitive = Sensitive
origin-denied = This site holds passwords or accounts, so its API is never called.
calls = Calls
writes = Writes
recipes-ready = { $ready } ready
sites-and-consent = Sites and consent

## history.tsx

from-another-browser = from another browser
sessions = Sessions
search-sessions = Search sessions
sessions-placeholder = Search by task, site or agent
export-all = Export all
delete-all = Delete all
sessions-no-match = No session matches “{ $query }”.
show-all = Show all { $count }
sessions-empty = No sessions yet. Give the autopilot a task, or connect an MCP client.
sessions-kept = The last { $max } are kept, without the passwords and card numbers that were typed.
log = Log
only-warnings-and-errors = Only warnings and errors
log-no-problems =
    { $count ->
        [one] None in the last { $count } line.
       *[other] None in the last { $count } lines.
    }

## session-view.tsx

went-quiet = Went quiet
runs = Runs
asks-first = Asks first
stops-here = Stops here
left-out = Left out
step-unchanged = nothing changed
step-failed = failed
and-more = { $names } and { $count } more
price-unknown = price unknown
session-usage = { $input } tokens in, { $output } out, { $cost }
tab-number = Tab { $number }
all-sessions = ← All sessions
replay-button = Replay…
export = Export
session-deleted = This session has been deleted.
agent-in-another-browser = { $agent }, in another browser
started = Started
took = Took
sites = Sites
model = Model
usage = Usage
steps = Steps
no-step-yet = No step yet.
it-took-no-step = It took no step.
steps-dropped = The session was full, so { $count } more were not kept.
replay-title = Replay these steps?
replay-detail = They run in new tabs, with your logins and without a model. Whatever they paid, sent or deleted is done again. The replay stops if it is not sure of an element.
replay-synced-warning = This session came by sync, so this browser cannot vouch for it. Read every step before you approve.
steps-to-replay = Steps to replay
opens-url = Opens { $url }
not-reached = Not reached
replay-empty = This session has no step that can be replayed.
approve-and-replay = Approve and replay
manifest-hash = Manifest { $hash }

## options.tsx

agents = Agents
memory = Memory
vault = Vault
capabilities = Capabilities
site-maps = Site maps
sync = Sync
section-failed = This section cannot be shown: { $error }
sections = Sections

## overview.tsx

to-do = To do
choose-a-model = Choose a model
checklist-model-hint = The autopilot uses a provider of your choice, hosted or on this computer.
open-settings = Open Settings
checklist-pair-hint = Watch this browser from another device, and give it tasks from there.
get-a-code = Get a code
connect-an-mcp-client = Connect an MCP client
checklist-client-hint = Run “fsb mcp install --all” for the clients on this computer, or create access from the cloud.
open-agents = Open Agents
complete-a-first-task = Complete a first task
checklist-task-hint = Open a page, then say what you want in the side panel or the popup.
checklist-progress = { $done } of { $total } done
new-here = New here? Follow { $link }
the-checklist = the checklist
getting-started = Getting started
checklist-summary = { $progress }. Skip any that you do not need.
diagnostics = Diagnostics
diagnostics-detail = A file to attach to a bug report: versions, limits, the state of connections, and how recent sessions ended. It holds no keys, addresses, device names, tasks or page text.
export-diagnostics = Export diagnostics

## usage.tsx

last-7-days = Last 7 days
last-30-days = Last 30 days
last-90-days = Last 90 days
last-365-days = Last 365 days
at-least-cost = At least { $cost }
others = Others
day = Day
requests = Requests
tokens-in = Tokens in
tokens-out = Tokens out
cost = Cost
tokens = Tokens
period = Period
usage-empty = No model was used in this time. Tokens and cost appear after a task.
tokens-a-day = Tokens a day
us-dollars-a-day = US dollars a day
usage-unpriced = { $count } tokens have no known price. You can give a model's price under { $link }.

## recordings.tsx

recordings-empty = No recordings yet. Click the FSB icon and choose Record this tab.

## entries.tsx

logins = Logins
logins-empty = No login is saved. An agent can fill one in on its own site, without being told the password.
site = Site
login-site-hint = Paste the sign-in page's address. The login is filled only at this scheme, host and port.
user-name = User name
password = Password
login-subdomains = Also fill on subdomains
login-subdomains-hint = Such as www. Leave it off if other people can publish pages under this name.
cards = Cards
cards-empty = No card is saved. You approve each use of one, and see which shop gets it.
name-on-card = Name on card
expiry = Expiry
expiry-placeholder = MM/YY
keep-security-code = Keep the security code too
keep-security-code-hint = Otherwise you type it yourself at each checkout.
security-code = Security code
saved-password = Saved password
saved-number = Saved number
saved-security-code = Saved security code
save-changes = Save changes
hide = Hide
reveal = Reveal
edit = Edit
add-a-login = Add a login
add-a-card = Add a card
save-login = Save login
save-card = Save card

## vault.tsx

passphrase-missing = Enter the passphrase.
passphrases-differ = The two passphrases differ.
new-passphrase = New passphrase
new-passphrase-hint = At least { $min } characters. Nobody can recover it for you.
repeat-it = Repeat it
count-minutes =
    { $count ->
        [one] { $count } minute
       *[other] { $count } minutes
    }
count-hours =
    { $count ->
        [one] { $count } hour
       *[other] { $count } hours
    }
vault-new-title = Set up your vault
vault-new-detail = Keep logins and cards here for agents to fill in. They are encrypted under your passphrase, stay in this browser and are never synced.
create-vault = Create vault
vault-locked-title = The vault is locked
vault-locked-detail = Agents can neither list nor fill anything until you unlock it.
unlock = Unlock
passphrase = Passphrase
vault-unlocked-title = The vault is unlocked
vault-idle-time = Lock when unused for
lock-now = Lock now
vault-locks-on-close = It also locks when the browser closes.
passphrase-changed = The passphrase was changed.
change-passphrase = Change passphrase
save-passphrase = Save passphrase
current-passphrase = Current passphrase
erase-vault-detail = Erasing deletes every saved login and card, and lets you choose a new passphrase.
erase-vault = Erase the vault
forgot-passphrase = Forgot the passphrase?
vault-damaged =
    { $count ->
        [one] { $count } damaged record cannot be decrypted.
       *[other] { $count } damaged records cannot be decrypted.
    }
start-over = Start over
