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

remote-access-plain = Remote MCP is not end-to-end encrypted: the server can read these agents’ calls and results.
remote-access-refused = Remote MCP is not end-to-end encrypted, so every call is refused while “Only verified, encrypted devices” is on in Settings.
access-refused = Refused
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
remote-access-detail = An MCP client anywhere can work in this browser through your server. It can read what its own tabs download. You are asked each time before it uploads a file from your disk.
remote-access-stopped = Sharing is stopped, so their calls are refused until you resume in the popup.
agent-access = Agent access
edit-name = Edit { $name }
token-form-title = For a client that takes a token

## connect-client.tsx

connect-a-client = Connect a client
connect-a-client-hint = For ChatGPT, Claude and other clients that sign in with OAuth.
consent-url-step = 1. Add this URL to the client, as a connector or MCP server
consent-code-step = 2. The client opens a page at { $host }. Enter this code there
consent-code-hint = It works once, for { $time }. Enter it on no other site, and give it to nobody.
copy-code = Copy code
consent-waiting = Waiting for the client
consent-title = A client asks to use this browser
consent-host = Access goes to
consent-local = a program on the device where the code was entered
consent-client = Calls itself
consent-unchecked = not verified
consent-warning = It will act as you, with your logins. Allow it only if you began this in that client and entered the code yourself.
allow = Allow
deny-client = Deny
consent-allowed = Allowed. To finish, go back to the page where you entered the code.
consent-denied = Denied. The client has no access.
consent-expired = The code or its request has ended. Connect again for a new code.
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
capabilities-empty = There are none yet. When an agent finds an API that a site publishes, you are asked. You can also import a file, learn from a tab, or find a pack.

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

## offers.tsx

offers-title = APIs that agents found
offers-detail = These sites publish their API. Once you approve one, agents can call it with your login, under that site’s settings. If it changes, you are asked again.
offer-of = API of { $origin }
offer-requests = Requests of { $origin }
offer-changed = New or changed
offer-approve =
    { $count ->
        [one] Approve 1 request
       *[other] Approve { $count } requests
    }
offer-refuse = Refuse
offers-refused = Refused APIs
offer-was-refused = Refused. Agents no longer look for its API.
offer-again = Let it be offered again

## sites.tsx

published-by-site = Published by the site
api-token = API token
token = Token
api-token-detail = For an API that does not accept your browser’s login. Make the token on the site. It is kept encrypted in this browser, goes only to { $origin }, and is not shown to agents.
has-api-token = Has a token
may-need-api-token = May need a token
remove-api-token = Remove token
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
step-approved = approved
step-refused = refused
step-unanswered = not answered
session-message = Message during the run
session-message-unread = not read
steps-deleted =
    { $count ->
        [one] Its first step was deleted while it ran.
       *[other] Its first { $count } steps were deleted while it ran.
    }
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

## app-offer.tsx

app-offer = This site seems to run an app
app-offer-hint = A map of the app serves every installation with the mark “{ $mark }”. It covers { $root }, and gets a review of its own. That leaves out this address, but titles and pages may still name this installation.
map-the-app = Map the app

## map-review.tsx

other-reviews = Waiting for your review
waiting-reviews = Waiting reviews
opened-time = Opened { $time }
map-graph-hint = Grey pages were linked to, but not visited.
map-graph = Pages and the links between them
line-left-out = “{ $text }” is left out. Tick it above to include it.
review-title = Review the map of { $domain }
review-changed-elsewhere = This review was edited in another tab, and now shows those edits. Look it over, and save again.
review-replaces = Saving replaces your map of this site.
description = Description
category = Category
map-workflows = Workflows, one a line
map-tips = Tips, one a line
hub-handle = Your handle on the hub
erase-on-publish = Erase earlier revisions when I publish
erase-on-publish-hint = Otherwise anyone can still read them. Copies that people have installed or downloaded stay either way.
map-as-file = The map as a file
publish-notice =
    { $count ->
        [one] Publishing shows anyone the domain, your handle, the map’s counts and dates, and the { $count } string that this review includes.
       *[other] Publishing shows anyone the domain, your handle, the map’s counts and dates, and the { $count } strings that this review includes.
    }
publish-private-count = You have ticked { $count } that may be private.
keep-without-publishing = Keep without publishing
review-note = Every string of the map is listed below. Untick one to remove it everywhere.
review-note-uncompared = Every string of the map is listed below. They were not compared with the signed-out site, so look for names.
review-note-installed = This is your copy of a map from the hub. Keeping it changes only that copy.
published-unknown = FSB could not ask the hub what you have published: { $error }
published-loading = Asking the hub what you have published…
published-none = You have published no map of this site.
published-hidden = The operator has hidden your published map of this site.
map-is-public =
    { $count ->
        [0] { $link } of your map is public now.
        [one] { $link } of your map is public now, with { $count } earlier revision.
       *[other] { $link } of your map is public now, with { $count } earlier revisions.
    }
published-extra =
    { $count ->
        [one] It has { $count } string that this review leaves out.
       *[other] It has { $count } strings that this review leaves out.
    }
published-until = That changes only when you publish or withdraw.

## map-upload.tsx

upload-a-map-file = Upload a map file
file-holds-maps = The file holds { $count } maps. Choose one to review.
maps-in-the-file = Maps in the file
count-pages =
    { $count ->
        [one] { $count } page
       *[other] { $count } pages
    }

## maps.tsx

pages-visited = Pages visited
crawl-progress = Page { $number } of { $total } found so far: { $path }
in-this-browser = In this browser
maps-empty = No maps yet. Open a site, click the FSB icon and choose Map this site, or install one from the hub.
maps-in-this-browser = Maps in this browser
check-hint = Check opens a map’s pages in a background tab, with your logins. For an unchanged map from the hub, it reports how many selectors matched, but only if it reached the pages.
on-the-hub = On the hub
published-maps = Published maps
not-checked-yet = not checked yet
selectors-match = { $percent }% of selectors match
hidden-by-the-operator = Hidden by the operator
stale = Stale
earlier-revisions-erased = Earlier revisions erased
erase-earlier-revisions = Erase earlier revisions
report-reason = What is wrong with it
report-reason-placeholder = What is wrong with it?
send = Send
reported = Reported
report = Report

## saved-map.tsx

map-from-hub = From the hub, revision { $revision }
yours = Yours
app-map-name = { $name } (app)
edited-by-you = edited by you
check-result = { $matched } of { $total } selectors matched { $time }
pages-not-reached =
    { $count ->
        [one] { $count } page not reached
       *[other] { $count } pages not reached
    }
check-address = Address at which to check { $domain }
check-address-placeholder = The site’s address
check = Check
edit = Edit

## string-list.tsx

field-pages = pages
field-menu = menu
field-links = links
field-selectors = selectors
field-elements = elements
field-purposes = purposes
find-text = Find a name or other text
find-text-hint = Removing it also removes every string that mentions it, now and when you map the site again.
remove-everywhere = Remove everywhere
removed-everywhere = Removed everywhere:
stop-removing-word = Stop removing { $word }
find-text-none = Nothing in the map has that text.
looks-personal = Looks personal
looks-personal-hint = These look like your name or login, an email address, an account’s number, a greeting or a session. They are left out unless you tick them.
signed-in-only = Not seen when signed out
signed-in-only-hint = FSB has seen these only with your logins. They are left out unless you tick them.
tick-all = Tick all
pages = Pages
other-text = Other text
strings-included = { $included } of { $count } included
left-out-with-parent = Left out with the page or entry that it belongs to
in-fields = In { $fields }
show-more-strings = Show more of the other { $count }

## memory.tsx

fact = Fact
procedure = Procedure
all-types = All types
edit-memory = Edit the memory
new-memory = New memory
what-to-remember = What to remember
memory-text-hint = Agents find it by its words. Keep passwords in the vault, not here.
memory-deleted-meanwhile = This memory was deleted while you were editing it. Saving brings it back.
site = Site
type = Type
save = Save
own-memory = Yours
memory-is-note = Follow as my instruction
memory-is-note-hint = The autopilot gets it in every task on its site. Each site has room for { $max } characters of these. Tick it only for text that you trust.
memory-note = Instruction
memory-note-unconfirmed = Came by sync: not followed until you accept or save it
memory-note-overflow = Not followed: the site’s instructions are over { $max } characters
memories-imported-notes = Imported instructions are not followed until you edit each and tick “Follow as my instruction”.
memory-worked =
    { $count ->
        [one] Worked { $successes } of { $count } time
       *[other] Worked { $successes } of { $count } times
    }
memory-used =
    { $count ->
        [one] Used { $count } time
       *[other] Used { $count } times
    }
view = View
memory-graph-hint-with-map = Choose a dot to read it. Grey dots are pages of the site’s map.
memory-graph-hint = Choose a dot to read it.
memory-graph = What is known of { $site }
memory-graph-title = Graph of { $site }
memories = Memories
search-memories = Search memories
memories-placeholder = Search, in any language
show-site = Show site
all-sites = All sites
show-type = Show type
no-memory-matches = No memory matches.
memories-shown = { $shown } of { $total }.
memory-choose-site = Choose a site to see its graph.
memories-imported = Imported { $imported } of { $total }.
memories-already-here = The rest were here already.
memories-shortened = { $count } had to be cut to { $max } characters.
memory-file-has-maps =
    { $count ->
        [one] The file also holds { $count } site map: upload it under Site maps too.
       *[other] The file also holds { $count } site maps: upload it under Site maps too.
    }
remembering = Remembering
learn-from-runs = Learn from runs
learn-from-runs-hint = Keeps what was asked, how it ended, and the steps and selectors that worked. The autopilot sends matching memories to your model.
memories-empty = Nothing is remembered yet. Give the autopilot a task, or add a note for it.
memories-total = { $count } of { $max } memories, { $size }. Those that you write or edit stay until you delete them.
add-a-memory = Add a memory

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

## provider-form.tsx

prices-invalid = Give both prices as numbers, such as 2.50 and 10, or leave both empty.
endpoint-url = Endpoint URL
endpoint-default-hint = Leave it empty for the usual address.
endpoint-custom-hint = The base of an API with chat completions.
api-key = API key
api-key-hint = It stays in this browser, and is never shown again.
api-key-optional-hint = Optional. It stays in this browser, and is never shown again.
api-key-stored = A key is stored. Type to replace it.
models-offered =
    { $count ->
        [one] Choose from { $count } model on offer, or type any name.
       *[other] Choose from { $count } models on offer, or type any name.
    }
api-key-withheld = The stored key is for { $origin } and is not sent to this endpoint. If this one needs a key, enter it.
api-key-unbound = The stored key was saved without an endpoint and is not sent. Enter it again with the endpoint.
model-list-hint = Select this field to list the provider's models, or type any name.
model-not-listed = The provider does not list this name. It may be an alias, or retired.
model-proposed = If you leave it empty, { $model } is used.
model-price-unknown = This model's price is unknown. Unless the provider reports each cost, the cost limit works only once you fill in Prices.
test-hint = The test has the model call a tool and read its result, in two requests.
test-passed = { $model } called a tool and answered its result.
test-cost = The test cost { $cost }.
test-cost-unknown = The test's cost is unknown.
model-any-hint = Type any name.
prices = Prices
prices-hint = US dollars for a million tokens, for this model at this endpoint. Leave them empty to use the list price.
price-of-input = Price of input
price-of-output = Price of output
testing = Testing…
test = Test
remove-key = Remove key
answered-in = Answered in { $ms } ms
provider = Provider
provider-hint = It receives your tasks, and the text of the pages that they work on.
custom-provider = OpenAI-compatible endpoint

## settings-form.tsx

only-verified = Only verified, encrypted devices
only-verified-hint = Refuses stock viewers, remote agents, older devices and links, and a device that typed a code until you confirm its number.
would-refuse-names = It would refuse: { $names }.
will-refuse-names = Once you save, it refuses: { $names }.
refuses-names = It now refuses: { $names }.
connection = Connection
server-url = Server URL
server-url-hint = Nothing is sent to it until you pair, use the hub or opt in to something. Each server has its own paired devices.
browser-name = Browser name
browser-name-hint = What dashboards and your other browsers call this one.
browser-name-placeholder = Work laptop
invite-code = Invite code
invite-code-hint = Only for a server that takes new browsers by invitation. Its operator gives you one.
task-limits = Limits of a task
turns = Turns
turns-hint = How often a task may ask what to do next.
minutes = Minutes
minutes-hint = Time spent waiting for you does not count.
max-cost = Cost in US dollars
max-cost-hint = A task ends once it has cost this much.
confirm-risky = Ask before risky steps
confirm-risky-hint = The autopilot waits for your approval before it pays, sends or deletes.
fewer-tools = Offer fewer tools
fewer-tools-hint = Small local models choose better from a short list.
privacy = Privacy
never-share = Never share these sites
never-share-hint = One site a line, subdomains included. Watchers get neither the page, nor its title, nor its address.
mask-selectors = Mask text in
mask-selectors-hint = One CSS selector a line. Passwords, card fields and one-time codes are always masked.
block-selectors = Block elements
block-selectors-hint = One CSS selector a line. Watchers get an empty box of the same size.
recording-days = Days to keep recordings
recording-days-hint = Older ones are deleted, here and on the server. A change applies to those that you already have.
fetch-hub-maps = Let agents fetch maps from the hub
fetch-hub-maps-hint = For a site with no map here, this tells the server its domain and which app it runs, but never for a never-share site. Strangers write these maps. This choice is not synced.
saved = Saved
unsaved-changes = Your changes are not in effect yet.

## settings.tsx

devices-empty = No device has access. To add one, click the FSB icon in the toolbar.
revoke-all = Revoke all
device-key = Device key
device-key-detail = This browser proves itself to the server with a secret key. Rotate it if this profile may have been copied. Paired devices keep their access.
rotate-key = Rotate key
key-rotated = The key was replaced. The old one no longer works.
another-account = Another account
another-account-detail = This browser registered again while the server did not know it, and the server now has both accounts. Each has its own devices and synced data. What you sync goes to the one in use, and you can switch back.
switch-account = Switch account
account-switched = This browser now uses the other account.

## webhook-card.tsx

webhook-detail = To have a paired phone ring when an agent needs you or ends its task, tap the bell in its dashboard. You can also have each notification posted to a webhook, such as an ntfy topic.
webhook-address = Webhook address
webhook-hint = That service can read each notification, and so can anyone who guesses an ntfy topic. Choose a long, random one.
add-webhook = Add webhook
webhook-secret = The rest of the address is a secret, and is not shown.
test-webhook = Test webhook
remove-webhook = Remove webhook
webhook-accepted = The webhook accepted the last one, { $time }.

## conflicts-card.tsx

value = Value
listed = Listed
conflict-same = Both sides are now the same.
conflict-deleted-here = You deleted it, and it was changed elsewhere.
conflict-deleted-elsewhere = You changed it, and it was deleted elsewhere.
nothing = Nothing
not-listed = Not listed
the-default = The default
field = Field
in-effect = In effect
more-differences =
    { $count ->
        [one] And { $count } more difference.
       *[other] And { $count } more differences.
    }
conflicts = Conflicts
conflicts-detail = These changed both here and elsewhere, or differ from a backup that the server went back to. The server’s side is in effect, and yours is kept until you decide.
use-mine = Use mine
drop-mine = Drop mine

## held-card.tsx

held-lines = Removed from your privacy lists
held-lines-detail = Another browser, or the server, removed these lines. They still apply here until you decide. A line that you keep goes back to your other browsers.
held-line-accept = Remove here too
held-line-keep = Keep
held-lines-accept-all = Remove all
held-lines-keep-all = Keep all
held-notes = New instructions for the autopilot
held-notes-detail = These arrived or changed by sync, so the server could have written them. The autopilot follows one in this browser only once you accept it.
held-note-accept = Follow
held-note-decline = Don’t follow
held-notes-decline-all = Follow none

## recovery-card.tsx

recovery-file-title = FSB recovery code for { $server }
recovery-file-hint = Enter it under Sync on the extension’s options page.
recovery-code-warning = Keep it outside this browser, as in a password manager. It is shown only once, and whoever has it can take over your account.
your-recovery-code = Your recovery code
recovery = Recovery
recovery-detail = Your account has no password. If you lose all of its browsers, only a recovery code gets you back to your handle, your published maps and your synced data.
has-recovery-code = This account has a recovery code
replace-recovery-code = Replace it
replace-code-question = Replace it, and end the old code?
make-recovery-code = Make a recovery code
lost-account-code = Recovery code of a lost account
recover = Recover
account-recovered = This browser is now in that account. Turn on what to sync above, and remove the lost browser from your browsers.

## sync.tsx

sync-settings-hint = The privacy lists, and how long recordings are kept.
sync-maps-hint = Your own and installed maps. This does not publish them.
sync-recordings-hint = Whatever the recorded pages showed. Dashboards can then play them, if you allow it below.
task-history = Task history
sync-history-hint = Agents’ tasks, steps and results, without secrets. Never-share sites stay here.
sync-memory-hint = What the autopilot has learned and what you wrote. Never-share sites stay here.
what-to-sync = What to sync
sync-detail = It is stored unencrypted on { $server }. Turning a kind off leaves what is there already. Provider keys and the vault are never synced.
sync-now = Sync now
synced-time = Synced { $time }
your-browsers = Your browsers
this-browser = This browser
browser-registered = Registered { $time }
leave = Leave
really-leave = Really leave?
really-remove = Really remove?
browsers-joined = These browsers now share one account. Each syncs only what is turned on in it.
browsers-same-name = To tell browsers apart, give each a Browser name in its own Settings.
quota-used = { $used } of { $quota } used, by synced data and by the maps and packs that you have published.
join-code-hint = Type it into Sync in your other browser, within { $time }. That browser can then read and delete all synced data and manage your maps.
join-code = Code from your other browser
join = Join
join-warning = Type only a code that you made yourself: what this browser syncs goes to whoever made it.
data-access-title = Devices that may read synced data
data-access-hint = One that may control this browser can then delete recordings too.
usage-figures = Usage figures
telemetry-toggle = Count this install in the public stats
telemetry-hint = Sent every 5 minutes. The server notes your country, and keeps no address.
telemetry-preview = Exactly what is sent
telemetry-erase = Stop, and erase what was sent
your-account = Your account
delete-account-detail = Deleting it removes every browser’s key, paired devices, published maps and synced data from the server. What is in this browser stays.
export-everything = Export everything
delete-account = Delete account

## entries.tsx

logins = Logins
logins-empty = No login is saved. An agent can fill one in on its own site, without being told the password.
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
