# Messages are HTML. Those used in an attribute hold no tag and no straight quotation mark.
# Every message may use the variables that server/site/context.rs sets.

skip = Skip to content
nav-site = Site
nav-more = More
nav-try = Try it
nav-agents = Agents
nav-sitemaps = Site maps
nav-stats = Stats
nav-about = About
nav-dashboard = Dashboard
open-dashboard = Open the dashboard
go-home = Go to the home page
footer = This is an independent implementation of FSB, under the MIT licence. It speaks the protocols of the original FSB and of PhantomStream, and is not affiliated with either project.
graph-hint = Choose a dot to see what it is. Drag to rearrange.

lost-name = Page not found
lost-title = There is no page here.
lost-lead = Check the address. If you have a pairing code, type it into the dashboard.
failed-name = Error
failed-title = That did not work.

authorize-name = Connect a client
authorize-title = A client asks to use your browser
authorize-host = Access goes to
authorize-local = a program on this device
authorize-client = Calls itself
authorize-unchecked = not verified
authorize-noscript = This page needs JavaScript.
authorize-step-1 = In the FSB extension’s settings, open <b>Agents</b> and press <b>Connect a client</b>.
authorize-step-2 = Enter its code here. Then choose the sites in the extension, and allow or deny.
authorize-code = Code from the extension
authorize-continue = Continue
authorize-cancel = Cancel
authorize-error-wrong = That code is not right. It has 8 letters, such as BCDF-GHJK.
authorize-error-spent = That code was used or has expired. Get a new one in the extension.
authorize-error-kind = That code is for a dashboard or for sync. Get one under <b>Agents</b>.
authorize-error-limited = Too many tries. Wait a few minutes, then try again.
authorize-error-ended = The request has ended. To try again, get a new code in the extension.
authorize-error-unreachable = The server cannot be reached. Check your connection, and try again.
authorize-error-failed = That did not work. Reload this page, or connect again from the client.
authorize-pending = Waiting for your answer
authorize-pending-detail = Go back to the extension’s settings, and allow or deny the request. Keep this page open: it then returns to the client.
authorize-retrying = The server is not answering. This page keeps trying.
authorize-restart = Enter another code
authorize-allowed = Allowed
authorize-denied = Denied
authorize-return = Return to the client
authorize-refused = This client cannot connect
authorize-unknown-client = This server does not know the client, or its registration has expired. Remove FSB from the client, and add it again.
authorize-unknown-redirect = The link would send access to an address that the client did not register. If someone sent you this link, do not trust it.
authorize-invalid = The client’s request is not valid. Nothing was shared.
authorize-report = Return to

dashboard-name = Dashboard · FSB
dashboard-noscript = The dashboard needs JavaScript.
embed-name = Shared browser · FSB
embed-noscript = The mirror needs JavaScript.
sample-name = Sample bakery
sample-noscript = The sample needs JavaScript.

try-name = Try FSB
try-title = Use the page. Watch the mirror.
try-lead = The sample is captured by the same code as in the extension, and travels through this server’s relay.
try-noscript = The demo needs JavaScript.

home-name = FSB: an agent works in your browser while you watch from your phone
home-title = An agent works in your browser. You watch from your phone.
home-lead = FSB lets an AI agent use the Chrome that you are already signed in to. Follow each step live from your phone, answer its questions, and step in when it needs you.
home-try = Try it, nothing to install
home-set-up = Set it up
home-needs = The extension needs Chrome 125 or later on a desktop computer. The phone needs only its browser.
home-browser = A browser tab in which an agent is filling in a restaurant booking.
home-phone = A phone that shows the same page live, with the agent asking which time to book.
home-steps = Three steps
home-download = Download the extension
home-step-1 = <h3>Load the extension</h3><p>In Chrome on your computer, download and unzip it. Open <code>chrome://extensions</code>, turn on Developer mode, choose <b>Load unpacked</b> and pick the folder. It already points at this server.</p>
home-step-2 = <h3>Pair</h3><p>Click the FSB icon in Chrome’s toolbar, then <b>Pair a dashboard</b>. You get a code and a QR code, which work once and last five minutes.</p>
home-step-3 = <h3>Watch</h3><p>On the other device, scan the QR code, or open <code>{ $server }/dashboard</code> and type the code. After a typed code, both show a number: if it is the same, press <b>Numbers match</b> in the extension. The mirror follows your active tab, or that of <a href="{ $site }/agents">an agent that you connect</a>.</p>
home-more = What it does
home-features =
    <div><dt>Step in</dt><dd>With your leave, a viewer can click, type and navigate. You see who, and can end it at once.</dd></div>
    <div><dt><a href="{ $site }/agents">Agents</a></dt><dd>An AI client works in your browser through MCP, while you follow its steps.</dd></div>
    <div><dt><a href="{ $site }/agents">Autopilot</a></dt><dd>Type a task in plain language. A model of your choice does it, and asks before it pays, sends or deletes.</dd></div>
    <div><dt>Vault</dt><dd>Agents sign in with your saved logins, on the matching site only, without being told them.</dd></div>
    <div><dt>Recordings</dt><dd>Record a tab and play it back, with sharp text, a scrub bar and idle time skipped.</dd></div>
    <div><dt><a href="{ $site }/sitemaps">Site maps</a></dt><dd>Share how a site is laid out, and check that others’ maps still fit.</dd></div>
home-shared = What is shared, and when
home-facts =
    <div><dt>The page itself</dt><dd>The mirror is rebuilt from the page’s elements and styles, so text stays sharp at any zoom. None of the page’s scripts run on the device that watches.</dd></div>
    <div><dt>Only while watched</dt><dd>With no viewer, nothing is sent. The extension’s badge shows when someone is watching, and its popup says who.</dd></div>
    <div><dt>Secret fields stay behind</dt><dd>Passwords, card fields and one-time codes are masked before they leave the page. You can list sites that are never shared.</dd></div>
    <div><dt>Until you say stop</dt><dd>Revoke a device and its connection closes. The page passes through this server encrypted end to end, within <a href="{ $site }/privacy">these limits</a>.</dd></div>

about-title = About
about-lead = One server and one Chrome extension. The browser does the work; the server passes it on.
about-graph = How the parts fit
part-tab = <dt>Your tab</dt><dd>The real page, with your logins. It is the only place where anything is clicked or typed.</dd>
part-extension = <dt>Extension</dt><dd>Captures the tab, masks secrets, and carries out what viewers and agents may do.</dd>
part-mcp = <dt>AI client</dt><dd>Calls the extension’s tools over MCP, on your computer or through the relay.</dd>
part-relay = <dt>Relay</dt><dd>Checks who may join, passes frames on in order, and brings late viewers up to date.</dd>
part-dashboard = <dt>Dashboard</dt><dd>Rebuilds the page in a frame that runs no script, and sends your input back.</dd>
part-stock = <dt>Stock clients</dt><dd>The original FSB’s and PhantomStream’s viewers and sources can join the same rooms.</dd>
part-hub = <dt>Hub and sync</dt><dd>Public site maps, and whatever you choose to keep in step between your browsers.</dd>
part-database = <dt>Database</dt><dd>{ $database } on this server. It holds devices and grants, and never the live stream.</dd>
about-1-title = Elements, not pixels
about-1 = <p>A screen share sends pictures. FSB sends the page’s elements once and then only what changes. A still page sends nothing, text is sharp on any screen, and a password can be left out before it leaves the tab.</p>
about-2-title = Run your own
about-2 = <p>The server is a single program, <code>fsb</code>. It starts with no configuration on SQLite, and grows to several machines with Postgres and Redis. Its routes are described in <a href="/api/openapi.json">an OpenAPI document</a>.</p>

agents-title = Agents
agents-lead = Let an AI client use the browser that you are already signed in to, and watch what it does.
agents-1-title = On your computer
agents-1 =
    <p>You need <a href="{ $site }/#set-up">the extension</a> and the <code>fsb</code> program, which is the same one that runs this server. It is built from FSB’s source code; if you do not have that, ask <a href="{ $site }/support">this server’s operator</a> for a copy. With Rust 1.95 and Node 20, run this in the source folder:</p>
    <pre><code>cargo install --locked --path .</code></pre>
    <p>Then add it to your MCP clients:</p>
    <pre><code>fsb mcp install --all
    fsb mcp doctor</code></pre>
    <p>It knows Claude Code, Claude Desktop, Cursor, VS Code, Windsurf and Codex, among others. <code>fsb mcp setup</code> prints what to paste anywhere else. None of this passes through the server.</p>
agents-2-title = From the cloud
agents-2 =
    <p>Add this address to your client, as a custom connector or a remote MCP server:</p>
    <pre><code>{ $server }/mcp</code></pre>
    <p>The client opens a page of this server that asks for a code. In the extension’s settings, open <b>Agents</b> and press <b>Connect a client</b> to get one. The extension then shows who is asking, and you choose the sites and the lifetime.</p>
    <p>For a client that takes a bearer token instead, choose <b>Create access</b> there.</p>
    <p>The extension shows when it is in use, asks you before a local file is uploaded, and can change its sites or revoke it.</p>
agents-3-title = With no client: the autopilot
agents-3 = <p>In the extension’s settings, choose a provider and a model, hosted or on your own computer. Then type a task in the popup, the side panel or a dashboard with control. Your key stays in the browser, and the pages that the model reads go from there straight to the provider.</p>
agents-4-title = Watch, and step in
agents-4 = <p>A paired dashboard follows the tab in which an agent works, and lists each step with its reason. A device with control can pause the agent, take over, and hand back.</p>

phantom-stream-title = PhantomStream
phantom-stream-lead = The DOM-mirroring library of the original FSB. This server works with it in both directions.
phantom-stream-1-title = Whose it is
phantom-stream-1 = <p>PhantomStream is <a href="https://github.com/fullselfbrowsing/PhantomStream">a project of the original FSB’s authors</a>. This server contains none of its code.</p>
phantom-stream-2-title = Connecting
phantom-stream-2 =
    <p>Point its WebSocket transport at <code>/ws</code> on this server. A source joins with a device key, and a viewer with a grant:</p>
    <pre><code>/ws?role=source&amp;room=DEVICE_KEY
    /ws?role=viewer&amp;room=GRANT</code></pre>
    <p>Our dashboard shows its streams, plain or compressed, and its viewer shows our extension’s. There are no open rooms.</p>

lattice-title = Lattice
lattice-lead = An SDK for capability runtimes in AI applications. It is another team’s project.
lattice-1-title = What it is
lattice-1 = <p>By its authors’ account, an application hands Lattice a job with its inputs and limits, and gets back typed results with a plan that can be inspected. See <a href="https://github.com/fullselfbrowsing/Lattice">its repository</a>.</p>
lattice-2-title = And this server
lattice-2 = <p>Lattice comes from the authors of the original FSB. This server and its extension neither include it nor depend on it.</p>

prometheus-title = Prometheus
prometheus-lead = The browser build behind the original FSB. It is another team’s project.
prometheus-1-title = What it is
prometheus-1 = <p>Its authors describe a browser made for agents, still under development. See <a href="https://github.com/fullselfbrowsing/Prometheus">its repository</a>. It is not the monitoring system of the same name.</p>
prometheus-2-title = And this server
prometheus-2 = <p>You do not need it. Our extension runs in Chrome or Chromium 125 and later, and has not been tried in Prometheus.</p>

operator =
    { $named ->
        [yes] This server is run by: { $operator }
       *[no] This server’s operator has given no contact details. Ask whoever gave you its address.
    }

support-title = Support
support-lead = What to try when something does not work.
support-1-title = The code is refused
support-1 = <p>A code works once, for five minutes, and only on the server that made it. Make a new one in the popup, and check that the popup’s last line names <code>{ $server }</code>.</p>
support-2-title = The browser is offline
support-2 = <p>Chrome must be running with the extension on. If Chrome has put the extension to sleep, it comes back within 30 seconds.</p>
support-3-title = A tab is not shown
support-3 = <p>Chrome keeps extensions out of its own pages and the Web Store. Incognito tabs and sites on your never-share list are not shown either.</p>
support-4-title = An agent cannot connect
support-4 = <p>Run <code>fsb mcp doctor</code>. It names the part that fails, and what to do.</p>
support-5-title = Contact
support-5 = <p>{ operator }</p>

privacy-title = Privacy
privacy-lead = What this server stores, as it is configured now.
privacy-1-title = Pages that you share
privacy-1 =
    <p>They pass through the server’s memory, as do remote agents’ calls and the tasks that a dashboard shows, and are not written to its database. Passwords, card fields and one-time codes are masked in your browser first.</p>
    <p>Pages, tasks and input are encrypted end to end between the extension and your devices. The server still sees the size of the compressed data, its timing, who is connected and their names, and how many requests wait for you. It can delay or drop anything.</p>
    <p>Remote agents, stock viewers, older extensions, and devices and links from before encryption are not encrypted, and the operator could read what they get. The popup marks such devices, and while one watches, the other viewers’ lock says so.</p>
    <p>A dishonest operator could do more:</p>
    <ul>
    <li>Send a device a changed dashboard script, and take its keys. <b>Watch another browser</b> in the popup opens the extension’s own dashboard, which runs no script from here.</li>
    <li>Change the extension that you download here. Take it from a release, or build it, to rule that out.</li>
    <li>Use a pairing code, which this server makes, or pose as an unencrypted device or a remote agent. That shows in the popup, and <b>Only verified, encrypted devices</b> refuses it. Without that setting, a device can take control before you confirm its number.</li>
    </ul>
    <p>A help link is as secret as the channel that carries it, and the model provider that sees it. Chrome before 140 cannot hide the extension’s settings from a page that has broken into Chrome’s renderer.</p>
    <p>{ $cluster ->
        [yes] This server is a cluster: pages also pass through Redis between its machines.
       *[no] This server is a single machine.
    }</p>
privacy-2-title = Your browser and devices
privacy-2 = <p>Once you pair or opt in to something, its { $database } database holds your browser’s name, and a hash of its key and of any recovery code. For each paired device it holds a name, its rights, and when it was paired and last seen, until it is revoked or expires. For a connected MCP client it also holds the name and return addresses that the client gave, for up to 30 days after its access ends.</p>
privacy-3-title = Sync and site maps
privacy-3 =
    <p>Sync is off until you turn it on, kind by kind. What you sync is stored unencrypted, { $limited ->
        [yes] up to { $quota } MiB
       *[no] with no quota
    }, and recordings until their retention ends. The operator can read and change it, so each browser asks you before it drops a line from a privacy list or follows a synced instruction. Provider keys and the vault are never synced.</p>
    <p>Maps and capability packs that you publish are public, with your handle. So are a map’s earlier revisions, until you erase them. Your checks count towards a map’s rank, and your reports go to the operator.</p>
    <p>If you let agents fetch maps from the hub, your browser tells this server the domain of each site where an agent needs a map, and which app the site runs. It sends no key with that, and never asks about a never-share site. This is off until you turn it on, in each browser.</p>
privacy-4-title = Usage figures
privacy-4 =
    <p>The server counts its open connections and frames, without names. If you opt in, the extension also reports a random install id, token counts, the number of agents and the kind of MCP client. Events are kept for 7 days, an install’s daily sums for 365, and the server’s daily totals for good.</p>
    <p>Your { $finer ->
        [yes] country and state are
       *[no] country is
    } looked up on this server. No group of fewer than { $floor } is shown.</p>
privacy-5-title = Addresses, logs and cookies
privacy-5 =
    <p>No IP address is stored or logged. To limit abuse, a keyed hash of it is kept for a few minutes after a wrong code, and until the day after a usage report.</p>
    <p>{ $logged ->
        [yes] Each request is logged by its route, status and duration.
       *[no] Requests are not logged.
    } { $traced ->
        [yes] Route, status and duration also go to the operator’s tracing service.
       *[no] No traces are exported.
    } A proxy in front of the server may keep logs of its own.</p>
    <p>One cookie is set, if you choose a language. The dashboard keeps its pairings and their keys in your browser. These pages load nothing from other sites; a mirror may load the media of the page that it shows.</p>
privacy-6-title = Export and erase
privacy-6 = <p>In the extension’s settings, under <b>Sync</b>, you can export everything, delete your account, and erase your usage figures. The operator’s backups may keep a copy.</p><p>{ operator }</p>

legal-title = Legal
legal-lead = Who runs this server, and the terms of the software and its data.
legal-1-title = Operator
legal-1 =
    <p>{ operator }</p>
    <p>{ $invited ->
        [yes] New browsers need an invite code.
       *[no] Any browser may register.
    } The operator can hide maps, and suspend or delete accounts. <a href="{ $site }/privacy">Privacy</a> says what is stored.</p>
legal-2-title = Software
legal-2 = <p>It is under the MIT licence, and comes with no warranty. It is not affiliated with the original FSB, PhantomStream, Lattice or Prometheus, whose names belong to their owners.</p>
legal-3-title = Site maps
legal-3 = <p>Maps are their authors’ own words, and nobody reviews them before they appear. Publish only what you may share. You can report a map from the extension.</p>
legal-4-title = Data
legal-4 = <p><a href="https://db-ip.com">IP geolocation by DB-IP</a>, under <a href="https://creativecommons.org/licenses/by/4.0/">CC BY 4.0</a>. The globe is drawn from Natural Earth, which is in the public domain.</p>

maps-title = Site maps
maps-lead = How sites are laid out: their pages, forms and selectors, shared so that an agent need not find them again.
maps-words = Words or @handle
maps-domain = Domain
maps-category = Category
maps-any = Any
maps-search = Search
maps-empty = Nobody has published a map on this server yet. Yours can be the first.
maps-none = No map matches.
maps-bad-domain = That is not a domain. Type one such as example.com, or put other words in the first field.
maps-all = Show all maps
maps-pages = Result pages
maps-previous = Previous
maps-next = Next
maps-add-title = Add a map
maps-add = <p>Open the site, click the FSB icon, and choose <b>Map this site</b>. You review the result before anything is shared. The same screen uploads a map file, from this hub or the original FSB. The format has <a href="/api/hub/schema.json">a JSON Schema</a>.</p>
author-lead = The site maps that this author has published here, best first.
map-app = For every installation of the app marked
map-anonymous = No handle
map-stale = Stale
map-unchecked = Not checked yet
map-matching = { $count }% of selectors match
map-page-count = { $count } { $count ->
        [one] page
       *[other] pages
    }
map-check-count = { $count } { $count ->
        [one] check
       *[other] checks
    }
map-download = Download
map-old = This is revision { $count }.
map-newest = See the newest
map-graph = Pages and the links between them
map-workflows = Workflows
map-tips = Tips
map-pages = Pages
map-navigation = Navigation
map-forms = Forms
map-selectors = Key selectors
map-revisions = Revisions
map-revision = Revision { $count }
map-changes = What revision { $count } changed
map-more-changes = And { $count } more, too many to list.
map-removed = { $count } { $count ->
        [one] entry was
       *[other] entries were
    } removed or replaced.
map-unchanged = Only details, such as counts and dates.
map-others = Other maps of this site
map-use-title = Use it
map-use = <p>In the extension’s settings, open <b>Site maps</b> and search for this map. There you can install the map, check it against the live site, or report it.</p>
map-id = Map id
fact-about = About
fact-page = Page
fact-link = Link
fact-form = Form
fact-selector = Selector
fact-workflow = Workflow
fact-tip = Tip

stats-title = Live stats
stats-lead = What this server carries now, and what installs that opted in have reported to it.
stats-still = As of loading
stats-live = Live
stats-reconnecting = Reconnecting
stats-globe = Globe of active regions. Drag it or use the arrow keys. The table below has the same figures.
stats-spin = Rotate
stats-other = Other
stats-unknown = Unknown
stats-too-few = Nothing to show yet: a group appears once it has { $floor } installs.
stats-history = Day by day
stats-days = { $count } days
stats-table = As a table
stats-day = Day (UTC)
stats-no-days = Nothing has happened here yet.
browsers_online = Browsers online
viewers_online = Viewers
active_users_now = Active installs
active_agents_now = Agents at work
relay_frames_lifetime = Frames relayed
users_365d = Installs, 365 days
tokens_24h = Tokens, 24 hours
tokens_total_lifetime = Tokens, all time
active_regions = Active installs by region
popular_mcp_clients = Installs by MCP client, latest day
unique_installs = Installs
tokens = Tokens
most_browsers_online = Most browsers online
relay_frames = Frames relayed
stats-how-title = How this is counted
stats-how =
    <p>Browsers, viewers and frames are counted by the relay. The rest is reported by installs that opted in, and is not verified. An install is active for ten minutes after it reports.</p>
    <p>So that nobody can be picked out, a region or client is shown only with at least { $floor } installs. Smaller groups are pooled as “Other”, which needs { $floor } too. No address is stored. <a href="https://db-ip.com">IP geolocation by DB-IP</a>.</p>
