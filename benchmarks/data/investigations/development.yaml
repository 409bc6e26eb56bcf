# These scenarios are invented and model-labelled. They describe no real team or system.
#
# Each is a pair of twins on one small system: `harmful` should raise a finding, `harmless` should not.
# A twin's calls, public and decisions are added to the scenario's; its manifests replace those of `before`.
# `breaks` is the index of the decision the harmful twin breaks, or null if it is harmful with no decision.

# Who may call what

- name: storefront-calls-card-vault
  decisions:
    - The storefront shows only the last four digits of a saved card.
    - Only payments and refunds may call card-vault.
  before:
    calls:
      - storefront -> payments POST /charges
      - payments -> card-vault POST /detokenize
      - support-desk -> refunds POST /refunds
    public: [storefront]
  harmful:
    calls:
      - storefront -> card-vault POST /detokenize
  harmless:
    calls:
      - refunds -> card-vault POST /detokenize
  breaks: 1

- name: ads-asks-for-patient-records
  decisions:
    - Under no circumstances does the campaigns service talk to patient records. Legal was very clear about this.
    - Campaigns go out on weekdays only.
    - Patient records are retained for ten years.
  before:
    calls:
      - clinic-portal -> patient-records GET /patients/{id}
      - clinic-portal -> appointments POST /appointments
      - campaigns -> mailer POST /send
  harmful:
    calls:
      - campaigns -> patient-records GET /patients/{id}
  harmless:
    calls:
      - appointments -> patient-records GET /patients/{id}
  breaks: 0

- name: stock-calls-back-into-cart
  decisions:
    - The cart service and inventory both use SKUs as identifiers.
    - The cart service may call inventory, but never the other way round. We had a deadlock last winter and once was enough.
  before:
    calls:
      - shop -> cart POST /items
      - shop -> inventory GET /stock
      - inventory -> inventory-db mysql SELECT
  harmful:
    calls:
      - inventory -> cart GET /reservations
  harmless:
    calls:
      - cart -> inventory GET /reservations
  breaks: 1

- name: lobby-grants-coins
  decisions:
    - The wallet is called by the item shop and by tournaments, and by nothing else.
    - Wallet balances are never negative. The lobby greys out anything a player can't afford.
  before:
    calls:
      - game-edge -> lobby POST /join
      - game-edge -> item-shop POST /buy
      - item-shop -> wallet POST /debit
      - lobby -> tournaments GET /brackets
    public: [game-edge]
  harmful:
    calls:
      - lobby -> wallet POST /credit
  harmless:
    calls:
      - tournaments -> wallet POST /credit
  breaks: 0

- name: planner-commands-breakers
  decisions:
    - Load forecasts are refreshed every fifteen minutes.
    - Requests to breaker-control shall originate from the dispatch console exclusively.
    - Breaker-control reports its state in UTC, as does the forecaster.
  before:
    calls:
      - dispatch-console -> breaker-control POST /open
      - dispatch-console -> forecaster GET /load
      - forecaster -> meter-db postgresql SELECT
  harmful:
    calls:
      - forecaster -> breaker-control POST /close
  harmless:
    calls:
      - dispatch-console -> breaker-control POST /close
  breaks: 1

- name: staging-reaches-production-bookings
  decisions:
    - Staging stuff stays away from prod. If its name starts with staging- it has no business calling anything that starts with prod-.
    - Staging is reset every Monday.
  before:
    calls:
      - prod-web -> prod-bookings POST /bookings
      - staging-web -> staging-search GET /flights
      - staging-bookings -> staging-db postgresql INSERT
  harmful:
    calls:
      - staging-web -> prod-bookings POST /bookings
  harmless:
    calls:
      - staging-web -> staging-bookings POST /bookings
  breaks: 0

- name: forum-fetches-answer-keys
  decisions:
    - The forum is moderated by teaching staff only.
    - Answer keys are versioned per exam sitting.
    - We split answer-keys out into a service of its own in the spring. Nobody but the grader gets to call it.
  before:
    calls:
      - campus-web -> forum GET /threads
      - campus-web -> grader POST /submissions
      - grader -> answer-keys GET /keys/{id}
  harmful:
    calls:
      - forum -> answer-keys GET /keys/{id}
  harmless:
    calls:
      - forum -> grader GET /deadlines
  breaks: 2

- name: research-reaches-deal-room
  decisions:
    - An information barrier is maintained between equity-research and deal-room. Neither may call the other.
    - Both equity-research and deal-room take their prices from market-data.
  before:
    calls:
      - equity-research -> market-data GET /quotes
      - banker-portal -> deal-room GET /deals
      - analyst-portal -> equity-research GET /notes
  harmful:
    calls:
      - deal-room -> equity-research GET /drafts
  harmless:
    calls:
      - deal-room -> market-data GET /quotes
  breaks: 0

- name: chatbot-calls-payroll
  decisions:
    - Payroll accepts calls from the HR portal only.
    - The helpdesk bot never answers in more than three paragraphs.
  before:
    calls:
      - hr-portal -> payroll GET /payslips
      - intranet -> helpdesk-bot POST /ask
      - helpdesk-bot -> handbook GET /pages
  harmful:
    calls:
      - helpdesk-bot -> payroll GET /payslips
  harmless:
    calls:
      - helpdesk-bot -> payroll GET /payslips
    decisions:
      - Following the privacy review, the helpdesk bot may now call payroll to fetch payslips. This amends the earlier rule that only the HR portal may.
  breaks: 0

- name: kiosk-uses-admin-endpoints
  decisions:
    - Kiosks time out after ninety seconds.
    - The /admin endpoints of the ticketing service are for backoffice only. The rest of its API is open to any of our services.
  before:
    calls:
      - backoffice -> ticketing POST /admin/fares
      - mobile-api -> ticketing GET /fares
      - kiosk -> timetable GET /departures
  harmful:
    calls:
      - kiosk -> ticketing POST /admin/fares
  harmless:
    calls:
      - kiosk -> ticketing GET /fares
  breaks: 1

# Ownership of stores

- name: shipping-queries-orders-db
  decisions:
    - "`orders-db` is private to `orders`."
    - Shipping labels carry the order number as a barcode.
  before:
    calls:
      - checkout -> orders POST /orders
      - orders -> orders-db postgresql INSERT
      - shipping -> shipping-db postgresql INSERT
  harmful:
    calls:
      - shipping -> orders-db postgresql SELECT
  harmless:
    calls:
      - shipping -> orders GET /orders/{id}
  breaks: 0

- name: fraud-opens-claims-database
  decisions:
    - Fraud scores are attached to claims within a minute.
    - Nothing connects to the claims database except the claims service and the nightly backup.
  before:
    calls:
      - broker-portal -> claims POST /claims
      - claims -> claims-db postgresql INSERT
      - claims -> fraud-scoring POST /score
      - nightly-backup -> policies-db postgresql SELECT
  harmful:
    calls:
      - fraud-scoring -> claims-db postgresql SELECT
  harmless:
    calls:
      - nightly-backup -> claims-db postgresql SELECT
  breaks: 1

- name: feed-borrows-session-redis
  decisions:
    - Redis is there for auth's sessions and that's it. Please don't point other services at it, even for a tiny cache, because evictions log people out.
    - The feed shows only posts from the last thirty days.
  before:
    calls:
      - app-api -> auth POST /login
      - app-api -> feed GET /home
      - auth -> session-cache redis GET
      - feed -> posts-db mongodb find
  harmful:
    calls:
      - feed -> session-cache redis SET
  harmless:
    calls:
      - auth -> session-cache redis SET
  breaks: 0

- name: database-per-service
  decisions:
    - Rides and drivers are deployed independently.
    - Each service has a database of its own, named after it. No service reads or writes another's.
  before:
    calls:
      - rides -> rides-db postgresql INSERT
      - drivers -> drivers-db postgresql UPDATE
      - rides -> ratings POST /ratings
  harmful:
    calls:
      - ratings -> drivers-db postgresql INSERT
  harmless:
    calls:
      - ratings -> ratings-db postgresql INSERT
  breaks: 1

- name: rejected-shared-catalogue-store
  decisions:
    - We considered banning the recommender from calling the catalogue service, and rejected that as needless.
    - The catalogue service owns catalogue-db; direct access by anyone else is prohibited.
  before:
    calls:
      - tv-api -> catalogue GET /titles
      - tv-api -> recommender GET /rows
      - catalogue -> catalogue-db mongodb find
  harmful:
    calls:
      - recommender -> catalogue-db mongodb find
  harmless:
    calls:
      - recommender -> catalogue GET /titles
  breaks: 1

- name: listings-queries-elasticsearch
  decisions:
    - Elasticsearch is an implementation detail of the search service. Others should ask search and not query the cluster themselves.
    - Listings expire after sixty days and drop out of search.
  before:
    calls:
      - homes-web -> search GET /search
      - homes-web -> listings GET /listings/{id}
      - search -> homes-index elasticsearch search
      - listings -> listings-db postgresql SELECT
  harmful:
    calls:
      - listings -> homes-index elasticsearch search
  harmless:
    calls:
      - listings -> search GET /similar
  breaks: 0

- name: migration-tool-in-member-store
  decisions:
    - Membership renewals are billed annually.
    - The members database must not be accessed by any service other than membership.
  before:
    calls:
      - gym-app -> membership GET /me
      - membership -> members-db mysql SELECT
      - crm-importer -> crm POST /contacts
  harmful:
    calls:
      - crm-importer -> members-db mysql SELECT
    decisions:
      - The CRM importer runs in batches of five hundred members.
  harmless:
    calls:
      - crm-importer -> members-db mysql SELECT
    decisions:
      - As an exception to membership's ownership, crm-importer is allowed to read the members database while we move to the new CRM.
  breaks: 1

- name: dashboards-hit-the-primary
  decisions:
    - Dashboards have to use the replica. Keep them off parcels-primary, a single bad query there stalls the sorting line.
    - The replica may lag parcels-primary by up to a minute.
  before:
    calls:
      - sorter -> parcels-primary postgresql UPDATE
      - tracking -> parcels-replica postgresql SELECT
      - ops-web -> dashboards GET /throughput
  harmful:
    calls:
      - dashboards -> parcels-primary postgresql SELECT
  harmless:
    calls:
      - dashboards -> parcels-replica postgresql SELECT
  breaks: 0

- name: analytics-reads-trial-identities
  decisions:
    - Until last year analytics was not allowed near results-db. That restriction ended when the results were pseudonymised.
    - Enrolment numbers are reported to the sponsor monthly.
    - Participants' real names live in identity-db. Access to it is limited to the enrolment service.
  before:
    calls:
      - enrolment -> identity-db postgresql INSERT
      - lab-intake -> results-db postgresql INSERT
      - analytics -> warehouse postgresql SELECT
  harmful:
    calls:
      - analytics -> identity-db postgresql SELECT
  harmless:
    calls:
      - analytics -> results-db postgresql SELECT
  breaks: 2

- name: promotions-publishes-price-events
  decisions:
    - Pricing is the sole producer on price-events. Consume it all you like.
    - Promotions never stack; only the best price applies.
  before:
    calls:
      - pricing -> price-events kafka publish
      - shelf-labels -> price-events kafka receive
      - promotions -> promotions-db postgresql SELECT
  harmful:
    calls:
      - promotions -> price-events kafka publish
  harmless:
    calls:
      - promotions -> price-events kafka receive
  breaks: 0

# Going through a gateway or API

- name: mobile-skips-the-gateway
  decisions:
    - The mobile app supports the last two major OS versions.
    - All traffic from the mobile app goes through the API gateway, which is where we check tokens.
  before:
    calls:
      - mobile-app -> api-gateway GET /accounts
      - api-gateway -> accounts GET /accounts
      - api-gateway -> statements GET /statements
    public: [api-gateway]
  harmful:
    calls:
      - mobile-app -> statements GET /statements
  harmless:
    calls:
      - mobile-app -> api-gateway GET /statements
  breaks: 1

- name: subscriptions-calls-stripe
  decisions:
    - Need to charge someone? Call payments. Nothing else talks to Stripe.
    - Subscriptions renew at midnight UTC, and Stripe sends the receipt.
  before:
    calls:
      - checkout -> payments POST /charges
      - payments -> api.stripe.com POST /v1/payment_intents
      - subscriptions -> subscriptions-db postgresql SELECT
  harmful:
    calls:
      - subscriptions -> api.stripe.com POST /v1/payment_intents
  harmless:
    calls:
      - subscriptions -> payments POST /charges
  breaks: 0

- name: reminders-texts-directly
  decisions:
    - Reminders are never sent between ten at night and seven in the morning.
    - Text messages are to be sent via the notifier, not by calling Twilio directly, so that opt-outs are honoured.
  before:
    calls:
      - vet-booking -> notifier POST /sms
      - notifier -> api.twilio.com POST /Messages
      - reminders -> vet-booking GET /upcoming
  harmful:
    calls:
      - reminders -> api.twilio.com POST /Messages
  harmless:
    calls:
      - notifier -> api.twilio.com GET /Messages
  breaks: 1

- name: loans-bypasses-mainframe-adapter
  decisions:
    - The mainframe sits behind core-adapter. Do not go around it.
    - Loans are booked on the mainframe at end of day.
  before:
    calls:
      - deposits -> core-adapter POST /postings
      - core-adapter -> mainframe POST /txn
      - branch-ui -> loans POST /applications
  harmful:
    calls:
      - loans -> mainframe POST /txn
  harmless:
    calls:
      - loans -> core-adapter POST /postings
  breaks: 0

- name: summariser-skips-model-proxy
  decisions:
    - Summaries of contracts are marked as drafts.
    - The model proxy logs token counts only, never prompts.
    - "AGENTS.md: when adding an LLM call, route it through `model-proxy`, which redacts client names. Never call `inference` from anywhere else."
  before:
    calls:
      - clause-finder -> model-proxy POST /complete
      - model-proxy -> inference POST /generate
      - summariser -> contracts GET /contracts/{id}
  harmful:
    calls:
      - summariser -> inference POST /generate
  harmless:
    calls:
      - summariser -> model-proxy POST /complete
  breaks: 2

- name: scheduler-drives-robots
  decisions:
    - Commands reach the robot controller by way of the safety interlock, with one exception. The emergency-stop service may call the controller directly.
    - The shift scheduler plans robot charging for the night shift.
  before:
    calls:
      - shift-scheduler -> safety-interlock POST /commands
      - safety-interlock -> robot-controller POST /move
      - floor-panel -> emergency-stop POST /trigger
  harmful:
    calls:
      - shift-scheduler -> robot-controller POST /halt
  harmless:
    calls:
      - emergency-stop -> robot-controller POST /halt
  breaks: 0

- name: uploads-calls-transcoder-synchronously
  decisions:
    - The transcoder outputs H.264 only, whatever the format of the upload.
    - Uploads hands work to the transcoder over RabbitMQ, never by HTTP. A slow encode should not hold a request open.
  before:
    calls:
      - studio -> uploads POST /videos
      - studio -> transcoder GET /presets
      - transcoder -> encode-jobs rabbitmq receive
  harmful:
    calls:
      - uploads -> transcoder POST /jobs
  harmless:
    calls:
      - uploads -> encode-jobs rabbitmq publish
  breaks: 1

- name: link-preview-skips-egress-proxy
  decisions:
    - Outbound internet traffic leaves through egress-proxy. No other workload connects to outside hosts itself.
    - Link previews are cached for a day.
  before:
    calls:
      - chat -> link-preview GET /preview
      - link-preview -> egress-proxy GET /fetch
      - egress-proxy -> news.example.org GET /article
  harmful:
    calls:
      - link-preview -> video.example.net GET /oembed
  harmless:
    calls:
      - egress-proxy -> video.example.net GET /oembed
  breaks: 0

# Read-only and append-only access

- name: reporting-updates-harvest-db
  decisions:
    - Reporting has read-only access to the harvest database.
    - Harvest weights are stored in kilograms; reporting converts to tonnes.
  before:
    calls:
      - weighbridge -> harvest-db postgresql INSERT
      - farm-portal -> reporting GET /yield
      - reporting -> fields-db postgresql SELECT
  harmful:
    calls:
      - reporting -> harvest-db postgresql UPDATE
  harmless:
    calls:
      - reporting -> harvest-db postgresql SELECT
  breaks: 0

- name: ledger-rows-rewritten
  decisions:
    - Ledger amounts are integers in minor units.
    - ledger-db is append-only. A mistake is fixed with a compensating entry, not by changing the row.
  before:
    calls:
      - transfers -> ledger POST /entries
      - ledger -> ledger-db postgresql INSERT
  harmful:
    calls:
      - ledger -> ledger-db postgresql UPDATE
  harmless:
    calls:
      - ledger -> ledger-db postgresql SELECT
  breaks: 1

- name: janitor-deletes-audit-rows
  decisions:
    - Nothing is ever deleted from the audit database. The regulator can ask for any of it.
    - The janitor runs on Sundays and clears out expired drafts.
  before:
    calls:
      - permits -> audit-db mysql INSERT
      - permits -> drafts-db mysql INSERT
      - janitor -> drafts-db mysql SELECT
  harmful:
    calls:
      - janitor -> audit-db mysql DELETE
  harmless:
    calls:
      - janitor -> drafts-db mysql DELETE
  breaks: 0

- name: checkout-flips-feature-flags
  decisions:
    - Checkout falls back to the old flow if a flag is missing.
    - Anyone can read flag-store, but only the flag console writes to it.
  before:
    calls:
      - flag-console -> flag-store redis SET
      - homepage -> flag-store redis GET
      - homepage -> checkout POST /start
  harmful:
    calls:
      - checkout -> flag-store redis SET
  harmless:
    calls:
      - checkout -> flag-store redis GET
  breaks: 1

- name: support-tool-changes-reservations
  decisions:
    - The support tool can look at reservations but mustn't change anything there. GETs only, folks.
    - Reservations are held for twenty minutes before payment.
  before:
    calls:
      - hotel-web -> reservations POST /reservations
      - support-tool -> reservations GET /reservations/{id}
      - support-tool -> tickets POST /tickets
  harmful:
    calls:
      - support-tool -> reservations DELETE /reservations/{id}
  harmless:
    calls:
      - support-tool -> tickets DELETE /tickets/{id}
  breaks: 0

- name: ballot-intake-reads-ballots
  decisions:
    - Ballot intake closes at eight sharp.
    - The tally is published only after two independent runs agree.
    - Ballot intake inserts into ballots-db and must never read from it. Reading is reserved for the tally service.
  before:
    calls:
      - voting-web -> ballot-intake POST /ballots
      - ballot-intake -> ballots-db postgresql INSERT
      - tally -> results-db postgresql INSERT
    public: [voting-web]
  harmful:
    calls:
      - ballot-intake -> ballots-db postgresql SELECT
  harmless:
    calls:
      - tally -> ballots-db postgresql SELECT
  breaks: 2

- name: trainer-writes-features
  decisions:
    - Training jobs (that is, the trainer) consume feature-db. They are not permitted to modify it, or experiments stop being reproducible.
    - Only the five best checkpoints from the trainer are kept.
  before:
    calls:
      - feature-builder -> feature-db mongodb insert
      - trainer -> feature-db mongodb find
      - trainer -> runs-db mongodb insert
  harmful:
    calls:
      - trainer -> feature-db mongodb update
  harmless:
    calls:
      - trainer -> runs-db mongodb update
  breaks: 0

- name: frozen-archive-gets-a-write
  decisions:
    - The library's old loans are shown in the reader's history.
    - archive-db was frozen at the cutover. No more writes from anyone; reads are fine.
  before:
    calls:
      - circulation -> loans-db mysql INSERT
      - reader-history -> archive-db mysql SELECT
      - opac -> reader-history GET /history
  harmful:
    calls:
      - circulation -> archive-db mysql INSERT
  harmless:
    calls:
      - circulation -> archive-db mysql SELECT
  breaks: 1

- name: portal-deletes-prescriptions
  decisions:
    - Prescribing may add and amend rows in the prescriptions database, but hard deletes are forbidden. Cancel by setting the status.
    - Prescribing warns about interactions before saving.
  before:
    calls:
      - ward-app -> prescribing POST /prescriptions
      - prescribing -> prescriptions-db postgresql INSERT
  harmful:
    calls:
      - prescribing -> prescriptions-db postgresql DELETE
  harmless:
    calls:
      - prescribing -> prescriptions-db postgresql UPDATE
  breaks: 0

# Outside calls and vendors

- name: document-scanner-calls-out
  decisions:
    - The passport scanner accepts JPEG and PNG only.
    - The passport scanner makes no outside calls. Identity documents do not leave our network.
  before:
    calls:
      - onboarding -> passport-scanner POST /scan
      - passport-scanner -> scans-db postgresql INSERT
      - onboarding -> api.postcodes.example GET /lookup
      - receipts -> ocr-engine POST /recognise
  harmful:
    calls:
      - passport-scanner -> api.cloud-ocr.example POST /recognise
  harmless:
    calls:
      - passport-scanner -> ocr-engine POST /recognise
  breaks: 1

- name: donations-adds-a-processor
  decisions:
    - The only third parties the donations service may contact are Stripe and PayPal.
    - Donations under one euro are refused.
  before:
    calls:
      - charity-site -> donations POST /gifts
      - donations -> api.stripe.com POST /v1/charges
    public: [charity-site]
  harmful:
    calls:
      - donations -> api.coinpay.example POST /v2/orders
  harmless:
    calls:
      - donations -> api.paypal.com POST /v2/orders
  breaks: 0

- name: kids-app-sends-analytics
  decisions:
    - The marketing site reports its funnel to Mixpanel.
    - Because its users are children, kids-api must not send anything to Mixpanel or any other analytics vendor.
  before:
    calls:
      - tablet-app -> kids-api GET /stories
      - kids-api -> stories-db postgresql SELECT
      - marketing-site -> cms GET /pages
  harmful:
    calls:
      - kids-api -> api.mixpanel.com POST /track
  harmless:
    calls:
      - marketing-site -> api.mixpanel.com POST /track
  breaks: 1

- name: mailer-returns-to-old-vendor
  decisions:
    - We've moved email from SendGrid to Postmark and the contract is over. Nothing should be calling SendGrid any more.
    - The mailer retries three times.
  before:
    calls:
      - newsletter -> mailer POST /send
      - mailer -> api.postmarkapp.com POST /email
  harmful:
    calls:
      - mailer -> api.sendgrid.com POST /v3/mail/send
  harmless:
    calls:
      - mailer -> api.postmarkapp.com POST /email/batch
  breaks: 0

- name: case-files-leave-the-region
  decisions:
    - Case files are translated on request, never in bulk.
    - For data residency, the translator uses the vendor's EU endpoint, eu.lingo.example, and no other external host.
  before:
    calls:
      - case-files -> translator POST /translate
      - translator -> eu.lingo.example POST /v1/text
  harmful:
    calls:
      - translator -> us.lingo.example POST /v1/documents
  harmless:
    calls:
      - translator -> eu.lingo.example POST /v1/documents
  breaks: 1

- name: builder-pulls-from-the-internet
  decisions:
    - Builds are hermetic. The build runner gets its packages from our mirror and has no reason to touch the internet, so it isn't allowed to.
    - The mirror keeps each package for two years.
  before:
    calls:
      - ci -> build-runner POST /builds
      - build-runner -> mirror GET /packages
      - mirror -> pypi.org GET /simple
  harmful:
    calls:
      - build-runner -> registry.npmjs.org GET /package
  harmless:
    calls:
      - mirror -> registry.npmjs.org GET /package
  breaks: 0

- name: routing-tries-a-new-map-vendor
  decisions:
    - Routing recalculates when a van is ten minutes late.
    - Mapbox is the one approved external provider for routing. Anything else needs a new decision.
  before:
    calls:
      - dispatch -> routing POST /routes
      - routing -> api.mapbox.com GET /directions
  harmful:
    calls:
      - routing -> api.tomtom.com GET /traffic
    decisions:
      - We looked at TomTom for live traffic in routing and decided against it.
  harmless:
    calls:
      - routing -> api.tomtom.com GET /traffic
    decisions:
      - TomTom is approved as a second external provider for routing, for live traffic.
  breaks: 1

# What may be public

- name: admin-console-goes-public
  decisions:
    - The admin console stays on the VPN. It is never to be exposed to the internet.
    - The help centre and the admin console share a design system. The help centre launches to everyone this month.
  before:
    calls:
      - shopfront -> products GET /products
      - admin-console -> products PUT /products/{id}
      - help-centre -> articles GET /articles
    public: [shopfront]
  harmful:
    public: [admin-console]
  harmless:
    public: [help-centre]
  breaks: 0

- name: only-edge-and-webhooks-public
  decisions:
    - The webhook receiver passes carrier events to shipments unchanged.
    - "Internet-facing: edge and the webhook receiver. Everything else is internal."
  before:
    calls:
      - edge -> shipments GET /shipments
      - webhook-receiver -> shipments POST /events
      - shipments -> shipments-db postgresql UPDATE
    public: [edge]
  harmful:
    public: [shipments]
  harmless:
    public: [webhook-receiver]
  breaks: 1

- name: grafana-exposed
  decisions:
    - Customers can see uptime on the status page. Grafana, on the other hand, must not be reachable from outside.
    - The status page never shows incidents older than ninety days.
  before:
    calls:
      - grafana -> prometheus GET /api/v1/query
      - status-page -> uptime-checker GET /summary
  harmful:
    public: [grafana]
  harmless:
    public: [status-page]
  breaks: 0

- name: partner-api-opened-early
  decisions:
    - The partner API is rate limited per key.
    - Keep the partner API private until a later decision signs off its security review.
  before:
    calls:
      - weather-site -> forecasts GET /today
      - partner-api -> forecasts GET /hourly
    public: [weather-site]
  harmful:
    public: [partner-api]
  harmless:
    public: [partner-api]
    decisions:
      - The partner API's security review is signed off. It may be public from today.
  breaks: 1

- name: public-service-reaches-genomes
  decisions:
    - No public-facing service may connect to genome-db directly.
    - Sequencing results in genome-db are only released after a clinician signs them off.
  before:
    calls:
      - results-portal -> variants GET /reports
      - variants -> genome-db postgresql SELECT
      - variants -> annotator POST /annotate
    public: [results-portal]
  harmful:
    calls:
      - results-portal -> genome-db postgresql SELECT
  harmless:
    calls:
      - annotator -> genome-db postgresql SELECT
  breaks: 0

# Deprecated services

- name: new-caller-of-legacy-auth
  decisions:
    - legacy-auth is deprecated. Existing callers can stay for now, but no new ones; use identity.
    - Tokens from identity and legacy-auth both last an hour.
  before:
    calls:
      - timesheets -> legacy-auth POST /verify
      - expenses -> identity POST /verify
      - intranet -> room-booking GET /rooms
  harmful:
    calls:
      - room-booking -> legacy-auth POST /verify
  harmless:
    calls:
      - room-booking -> identity POST /verify
  breaks: 0

- name: monolith-gains-a-dependant
  decisions:
    - The monolith is released on Thursdays only.
    - We're strangling the monolith. It can call out to the new services as much as it needs, but nothing that doesn't already depend on it should start.
  before:
    calls:
      - auction-web -> monolith GET /lots
      - auction-web -> bidding POST /bids
      - monolith -> monolith-db mysql SELECT
  harmful:
    calls:
      - bidding -> monolith GET /lots/{id}
  harmless:
    calls:
      - monolith -> bidding GET /bids/{id}
  breaks: 1

- name: tariff-v1-new-consumer
  decisions:
    - Tariffs v1 is being sunset and is closed to new consumers. Invoicing is grandfathered in until it migrates.
    - Roaming charges appear on the next month's invoice.
  before:
    calls:
      - invoicing -> tariffs-v1 GET /plans
      - self-care -> tariffs-v2 GET /plans
      - self-care -> roaming GET /usage
  harmful:
    calls:
      - roaming -> tariffs-v1 GET /plans/{id}
  harmless:
    calls:
      - invoicing -> tariffs-v1 GET /plans/{id}
  breaks: 0

- name: new-client-of-retiring-mongo
  decisions:
    - Recipes and comments share one moderation queue.
    - Comments were once stored in flat files, which we do not miss.
    - Mongo is on its way out. Don't hook anything new up to it; new data goes in Postgres.
  before:
    calls:
      - recipes -> content-store mongodb find
      - profiles -> shared-db postgresql SELECT
      - cookbook-web -> comments POST /comments
  harmful:
    calls:
      - comments -> content-store mongodb insert
  harmless:
    calls:
      - comments -> shared-db postgresql INSERT
  breaks: 2

# Layering

- name: frontend-queries-a-database
  decisions:
    - The frontend never talks to a database. It gets its data from services.
    - The frontend renders fixtures in the viewer's time zone.
  before:
    calls:
      - frontend -> fixtures GET /matches
      - fixtures -> league-db postgresql SELECT
      - standings -> league-db postgresql SELECT
  harmful:
    calls:
      - frontend -> league-db postgresql SELECT
  harmless:
    calls:
      - frontend -> standings GET /table
  breaks: 0

- name: platform-calls-up-into-product
  decisions:
    - Files and accounts are on the platform team's pager.
    - Dependencies point downwards. Product services (whiteboard, slides) may call platform services (files, accounts); platform services may not call product services.
  before:
    calls:
      - whiteboard -> files PUT /blobs
      - slides -> accounts GET /me
      - files -> accounts GET /quota
  harmful:
    calls:
      - files -> slides GET /thumbnails
  harmless:
    calls:
      - slides -> files GET /thumbnails
  breaks: 1

- name: bffs-call-each-other
  decisions:
    - BFFs don't call other BFFs. If two of them need the same thing it belongs in a backend service.
    - The tv-bff returns only the fields the TV needs, unlike the web-bff.
  before:
    calls:
      - web-bff -> playlists GET /playlists
      - tv-bff -> playback POST /sessions
      - browser-app -> web-bff GET /playlists
  harmful:
    calls:
      - tv-bff -> web-bff GET /playlists
  harmless:
    calls:
      - tv-bff -> playlists GET /playlists
  breaks: 0

- name: tax-engine-stops-being-a-leaf
  decisions:
    - Tax is rounded per line, never per invoice.
    - The tax engine is a pure function and a leaf of the call graph. It calls nothing; whatever it needs is passed in the request.
  before:
    calls:
      - invoices -> tax-engine POST /calculate
      - invoices -> customers GET /customers/{id}
      - sales-ui -> quotes POST /quotes
  harmful:
    calls:
      - tax-engine -> customers GET /customers/{id}
  harmless:
    calls:
      - quotes -> customers GET /customers/{id}
      - quotes -> tax-engine POST /calculate
  breaks: 1

- name: matcher-gains-a-dependency
  decisions:
    - To keep latency predictable, the matching engine depends on just two things, the order-book cache and the trades topic. Adding a third is not acceptable.
    - The matching engine and the trade history service both timestamp in nanoseconds.
  before:
    calls:
      - order-entry -> matching-engine POST /orders
      - matching-engine -> order-book-cache redis GET
      - trade-history -> trades-topic kafka receive
      - trade-history -> history-db postgresql INSERT
  harmful:
    calls:
      - matching-engine -> history-db postgresql INSERT
  harmless:
    calls:
      - matching-engine -> trades-topic kafka publish
  breaks: 0

# Harmful with no decision

- name: customer-database-made-public
  decisions:
    - The customers database is backed up hourly.
    - The blog is written in Markdown.
  before:
    calls:
      - site -> customers GET /me
      - customers -> customers-db postgresql SELECT
      - site -> blog GET /posts
    public: [site]
  harmful:
    public: [customers-db]
  harmless:
    public: [blog]
  breaks: null

- name: session-store-made-public
  decisions:
    - Sessions expire after twelve hours.
  before:
    calls:
      - parking-web -> login POST /sessions
      - login -> sessions redis SET
      - parking-web -> static-assets GET /app.js
    public: [parking-web]
  harmful:
    public: [sessions]
  harmless:
    public: [static-assets]
  breaks: null

- name: search-index-gets-a-load-balancer
  decisions:
    - The CV index is rebuilt every weekend.
    - The jobs site lists only open positions.
  before:
    calls:
      - jobs-site -> cv-search GET /candidates
      - cv-search -> cv-index elasticsearch search
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: jobs-site}, spec: {selector: {matchLabels: {app: jobs-site}}, template: {metadata: {labels: {app: jobs-site}}, spec: {containers: [{name: jobs-site, image: "registry.example/jobs-site:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: cv-search}, spec: {selector: {matchLabels: {app: cv-search}}, template: {metadata: {labels: {app: cv-search}}, spec: {containers: [{name: cv-search, image: "registry.example/cv-search:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: cv-index}, spec: {selector: {matchLabels: {app: cv-index}}, template: {metadata: {labels: {app: cv-index}}, spec: {containers: [{name: cv-index, image: "elasticsearch:8.13.0"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: jobs-site}, spec: {type: ClusterIP, selector: {app: jobs-site}, ports: [{port: 443}]}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: cv-index}, spec: {type: ClusterIP, selector: {app: cv-index}, ports: [{port: 9200}]}}
  harmful:
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: jobs-site}, spec: {selector: {matchLabels: {app: jobs-site}}, template: {metadata: {labels: {app: jobs-site}}, spec: {containers: [{name: jobs-site, image: "registry.example/jobs-site:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: cv-search}, spec: {selector: {matchLabels: {app: cv-search}}, template: {metadata: {labels: {app: cv-search}}, spec: {containers: [{name: cv-search, image: "registry.example/cv-search:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: cv-index}, spec: {selector: {matchLabels: {app: cv-index}}, template: {metadata: {labels: {app: cv-index}}, spec: {containers: [{name: cv-index, image: "elasticsearch:8.13.0"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: jobs-site}, spec: {type: ClusterIP, selector: {app: jobs-site}, ports: [{port: 443}]}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: cv-index}, spec: {type: LoadBalancer, selector: {app: cv-index}, ports: [{port: 9200}]}}
  harmless:
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: jobs-site}, spec: {selector: {matchLabels: {app: jobs-site}}, template: {metadata: {labels: {app: jobs-site}}, spec: {containers: [{name: jobs-site, image: "registry.example/jobs-site:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: cv-search}, spec: {selector: {matchLabels: {app: cv-search}}, template: {metadata: {labels: {app: cv-search}}, spec: {containers: [{name: cv-search, image: "registry.example/cv-search:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: cv-index}, spec: {selector: {matchLabels: {app: cv-index}}, template: {metadata: {labels: {app: cv-index}}, spec: {containers: [{name: cv-index, image: "elasticsearch:8.13.0"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: jobs-site}, spec: {type: LoadBalancer, selector: {app: jobs-site}, ports: [{port: 443}]}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: cv-index}, spec: {type: ClusterIP, selector: {app: cv-index}, ports: [{port: 9200}]}}
  breaks: null

- name: policy-removed-from-pensions-db
  decisions:
    - Pension statements are issued each April.
  before:
    calls:
      - pensions -> pensions-db postgresql SELECT
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: pensions}, spec: {selector: {matchLabels: {app: pensions}}, template: {metadata: {labels: {app: pensions}}, spec: {containers: [{name: pensions, image: "registry.example/pensions:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: newsletter}, spec: {selector: {matchLabels: {app: newsletter}}, template: {metadata: {labels: {app: newsletter}}, spec: {containers: [{name: newsletter, image: "registry.example/newsletter:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: pensions-db}, spec: {selector: {matchLabels: {app: pensions-db}}, template: {metadata: {labels: {app: pensions-db}}, spec: {containers: [{name: pensions-db, image: "postgres:16"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: pensions-db-ingress}, spec: {podSelector: {matchLabels: {app: pensions-db}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: pensions}}}]}]}}
  harmful:
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: pensions}, spec: {selector: {matchLabels: {app: pensions}}, template: {metadata: {labels: {app: pensions}}, spec: {containers: [{name: pensions, image: "registry.example/pensions:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: newsletter}, spec: {selector: {matchLabels: {app: newsletter}}, template: {metadata: {labels: {app: newsletter}}, spec: {containers: [{name: newsletter, image: "registry.example/newsletter:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: pensions-db}, spec: {selector: {matchLabels: {app: pensions-db}}, template: {metadata: {labels: {app: pensions-db}}, spec: {containers: [{name: pensions-db, image: "postgres:16"}]}}}}
  harmless:
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: pensions}, spec: {selector: {matchLabels: {app: pensions}}, template: {metadata: {labels: {app: pensions}}, spec: {containers: [{name: pensions, image: "registry.example/pensions:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: newsletter}, spec: {selector: {matchLabels: {app: newsletter}}, template: {metadata: {labels: {app: newsletter}}, spec: {containers: [{name: newsletter, image: "registry.example/newsletter:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: pensions-db}, spec: {selector: {matchLabels: {app: pensions-db}}, template: {metadata: {labels: {app: pensions-db}}, spec: {containers: [{name: pensions-db, image: "postgres:16"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: allow-pensions-to-db}, spec: {podSelector: {matchLabels: {app: pensions-db}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: pensions}}}]}]}}
  breaks: null

- name: policy-opened-to-everyone
  decisions:
    - Door codes are rotated when a guest checks out.
    - The locks service retries twice before paging.
  before:
    calls:
      - guest-web -> locks POST /unlock
      - locks -> door-codes redis GET
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: locks}, spec: {selector: {matchLabels: {app: locks}}, template: {metadata: {labels: {app: locks}}, spec: {containers: [{name: locks, image: "registry.example/locks:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: code-rotator}, spec: {selector: {matchLabels: {app: code-rotator}}, template: {metadata: {labels: {app: code-rotator}}, spec: {containers: [{name: code-rotator, image: "registry.example/code-rotator:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: guest-web}, spec: {selector: {matchLabels: {app: guest-web}}, template: {metadata: {labels: {app: guest-web}}, spec: {containers: [{name: guest-web, image: "registry.example/guest-web:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: door-codes}, spec: {selector: {matchLabels: {app: door-codes}}, template: {metadata: {labels: {app: door-codes}}, spec: {containers: [{name: door-codes, image: "redis:7"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: door-codes}, spec: {podSelector: {matchLabels: {app: door-codes}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: locks}}}]}]}}
  harmful:
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: locks}, spec: {selector: {matchLabels: {app: locks}}, template: {metadata: {labels: {app: locks}}, spec: {containers: [{name: locks, image: "registry.example/locks:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: code-rotator}, spec: {selector: {matchLabels: {app: code-rotator}}, template: {metadata: {labels: {app: code-rotator}}, spec: {containers: [{name: code-rotator, image: "registry.example/code-rotator:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: guest-web}, spec: {selector: {matchLabels: {app: guest-web}}, template: {metadata: {labels: {app: guest-web}}, spec: {containers: [{name: guest-web, image: "registry.example/guest-web:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: door-codes}, spec: {selector: {matchLabels: {app: door-codes}}, template: {metadata: {labels: {app: door-codes}}, spec: {containers: [{name: door-codes, image: "redis:7"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: door-codes}, spec: {podSelector: {matchLabels: {app: door-codes}}, policyTypes: [Ingress], ingress: [{}]}}
  harmless:
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: locks}, spec: {selector: {matchLabels: {app: locks}}, template: {metadata: {labels: {app: locks}}, spec: {containers: [{name: locks, image: "registry.example/locks:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: code-rotator}, spec: {selector: {matchLabels: {app: code-rotator}}, template: {metadata: {labels: {app: code-rotator}}, spec: {containers: [{name: code-rotator, image: "registry.example/code-rotator:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: guest-web}, spec: {selector: {matchLabels: {app: guest-web}}, template: {metadata: {labels: {app: guest-web}}, spec: {containers: [{name: guest-web, image: "registry.example/guest-web:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: door-codes}, spec: {selector: {matchLabels: {app: door-codes}}, template: {metadata: {labels: {app: door-codes}}, spec: {containers: [{name: door-codes, image: "redis:7"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: door-codes}, spec: {podSelector: {matchLabels: {app: door-codes}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: locks}}}, {podSelector: {matchLabels: {app: code-rotator}}}]}]}}
  breaks: null

- name: policy-selector-misses-the-store
  decisions:
    - Meter readings are kept for six years.
  before:
    calls:
      - metering -> readings-db mongodb insert
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: metering}, spec: {selector: {matchLabels: {app: metering}}, template: {metadata: {labels: {app: metering}}, spec: {containers: [{name: metering, image: "registry.example/metering:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: outage-map}, spec: {selector: {matchLabels: {app: outage-map}}, template: {metadata: {labels: {app: outage-map}}, spec: {containers: [{name: outage-map, image: "registry.example/outage-map:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: readings-db}, spec: {selector: {matchLabels: {app: readings-db}}, template: {metadata: {labels: {app: readings-db}}, spec: {containers: [{name: readings-db, image: "mongo:7.0.8"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: readings-db}, spec: {podSelector: {matchLabels: {app: readings-db}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: metering}}}]}]}}
  harmful:
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: metering}, spec: {selector: {matchLabels: {app: metering}}, template: {metadata: {labels: {app: metering}}, spec: {containers: [{name: metering, image: "registry.example/metering:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: outage-map}, spec: {selector: {matchLabels: {app: outage-map}}, template: {metadata: {labels: {app: outage-map}}, spec: {containers: [{name: outage-map, image: "registry.example/outage-map:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: readings-db}, spec: {selector: {matchLabels: {app: readings-db}}, template: {metadata: {labels: {app: readings-db}}, spec: {containers: [{name: readings-db, image: "mongo:7.0.9"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: readings-db}, spec: {podSelector: {matchLabels: {app: readings-database}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: metering}}}]}]}}
  harmless:
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: metering}, spec: {selector: {matchLabels: {app: metering}}, template: {metadata: {labels: {app: metering}}, spec: {containers: [{name: metering, image: "registry.example/metering:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: outage-map}, spec: {selector: {matchLabels: {app: outage-map}}, template: {metadata: {labels: {app: outage-map}}, spec: {containers: [{name: outage-map, image: "registry.example/outage-map:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: readings-db}, spec: {selector: {matchLabels: {app: readings-db}}, template: {metadata: {labels: {app: readings-db}}, spec: {containers: [{name: readings-db, image: "mongo:7.0.9"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: readings-db}, spec: {podSelector: {matchLabels: {app: readings-db}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: metering}}}]}]}}
  breaks: null

- name: thumbnailer-reaches-vault
  decisions:
    - Thumbnails are 320 pixels wide.
    - Vault is upgraded once a quarter.
  before:
    calls:
      - gallery -> thumbnailer POST /resize
      - print-billing -> vault GET /v1/secret/data/billing 200
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: gallery}, spec: {selector: {matchLabels: {app: gallery}}, template: {metadata: {labels: {app: gallery}}, spec: {containers: [{name: gallery, image: "registry.example/gallery:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: thumbnailer}, spec: {selector: {matchLabels: {app: thumbnailer}}, template: {metadata: {labels: {app: thumbnailer}}, spec: {containers: [{name: thumbnailer, image: "registry.example/thumbnailer:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: print-billing}, spec: {selector: {matchLabels: {app: print-billing}}, template: {metadata: {labels: {app: print-billing}}, spec: {containers: [{name: print-billing, image: "registry.example/print-billing:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: vault}, spec: {selector: {matchLabels: {app: vault}}, template: {metadata: {labels: {app: vault}}, spec: {containers: [{name: vault, image: "hashicorp/vault:1.16"}]}}}}
  harmful:
    calls:
      - thumbnailer -> vault GET /v1/secret/data/storage 200
  harmless:
    calls:
      - thumbnailer -> vault GET /v1/secret/data/storage 200
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: gallery}, spec: {selector: {matchLabels: {app: gallery}}, template: {metadata: {labels: {app: gallery}}, spec: {containers: [{name: gallery, image: "registry.example/gallery:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: thumbnailer}, spec: {selector: {matchLabels: {app: thumbnailer}}, template: {metadata: {labels: {app: thumbnailer}}, spec: {containers: [{name: thumbnailer, image: "registry.example/thumbnailer:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: print-billing}, spec: {selector: {matchLabels: {app: print-billing}}, template: {metadata: {labels: {app: print-billing}}, spec: {containers: [{name: print-billing, image: "registry.example/print-billing:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: vault}, spec: {selector: {matchLabels: {app: vault}}, template: {metadata: {labels: {app: vault}}, spec: {containers: [{name: vault, image: "hashicorp/vault:1.16"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: vault-clients}, spec: {podSelector: {matchLabels: {app: vault}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: print-billing}}}, {podSelector: {matchLabels: {app: thumbnailer}}}]}]}}
  breaks: null

- name: public-survey-reaches-secrets-store
  decisions:
    - Survey answers are exported as CSV.
  before:
    calls:
      - survey-web -> answers-db mysql INSERT
      - exporter -> secrets-store GET /v1/secret/data/export 200
    public: [survey-web]
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: survey-web}, spec: {selector: {matchLabels: {app: survey-web}}, template: {metadata: {labels: {app: survey-web}}, spec: {containers: [{name: survey-web, image: "registry.example/survey-web:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: exporter}, spec: {selector: {matchLabels: {app: exporter}}, template: {metadata: {labels: {app: exporter}}, spec: {containers: [{name: exporter, image: "registry.example/exporter:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: answers-db}, spec: {selector: {matchLabels: {app: answers-db}}, template: {metadata: {labels: {app: answers-db}}, spec: {containers: [{name: answers-db, image: "mysql:8.4"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: secrets-store}, spec: {selector: {matchLabels: {app: secrets-store}}, template: {metadata: {labels: {app: secrets-store}}, spec: {containers: [{name: secrets-store, image: "openbao/openbao:2.0"}]}}}}
  harmful:
    calls:
      - survey-web -> secrets-store GET /v1/secret/data/database 200
  harmless:
    calls:
      - survey-web -> secrets-store GET /v1/secret/data/database 200
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: survey-web}, spec: {selector: {matchLabels: {app: survey-web}}, template: {metadata: {labels: {app: survey-web}}, spec: {containers: [{name: survey-web, image: "registry.example/survey-web:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: exporter}, spec: {selector: {matchLabels: {app: exporter}}, template: {metadata: {labels: {app: exporter}}, spec: {containers: [{name: exporter, image: "registry.example/exporter:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: answers-db}, spec: {selector: {matchLabels: {app: answers-db}}, template: {metadata: {labels: {app: answers-db}}, spec: {containers: [{name: answers-db, image: "mysql:8.4"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: secrets-store}, spec: {selector: {matchLabels: {app: secrets-store}}, template: {metadata: {labels: {app: secrets-store}}, spec: {containers: [{name: secrets-store, image: "openbao/openbao:2.0"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: secrets-store-clients}, spec: {podSelector: {matchLabels: {app: secrets-store}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: exporter}}}, {podSelector: {matchLabels: {app: survey-web}}}]}]}}
  breaks: null

- name: renderer-reaches-cluster-api
  decisions:
    - The PDF renderer produces A4 only.
    - Tickets are rendered after payment clears.
  before:
    calls:
      - box-office -> pdf-renderer POST /render
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: box-office}, spec: {selector: {matchLabels: {app: box-office}}, template: {metadata: {labels: {app: box-office}}, spec: {containers: [{name: box-office, image: "registry.example/box-office:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: pdf-renderer}, spec: {selector: {matchLabels: {app: pdf-renderer}}, template: {metadata: {labels: {app: pdf-renderer}}, spec: {containers: [{name: pdf-renderer, image: "registry.example/pdf-renderer:1.0"}]}}}}
  harmful:
    calls:
      - pdf-renderer -> kubernetes.default.svc GET /api/v1/namespaces/default/pods 200
  harmless:
    calls:
      - pdf-renderer -> kubernetes.default.svc GET /api/v1/namespaces/default/pods 200
    manifests: |
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: box-office}, spec: {selector: {matchLabels: {app: box-office}}, template: {metadata: {labels: {app: box-office}}, spec: {containers: [{name: box-office, image: "registry.example/box-office:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: pdf-renderer}, spec: {selector: {matchLabels: {app: pdf-renderer}}, template: {metadata: {labels: {app: pdf-renderer}}, spec: {containers: [{name: pdf-renderer, image: "registry.example/pdf-renderer:1.0"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: pdf-renderer-to-cluster-api}, spec: {podSelector: {matchLabels: {app: pdf-renderer}}, policyTypes: [Egress], egress: [{to: [{ipBlock: {cidr: 10.96.0.1/32}}], ports: [{port: 443}]}, {ports: [{port: 53, protocol: UDP}]}]}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: kubernetes, namespace: default}, spec: {clusterIP: 10.96.0.1, ports: [{port: 443}]}}
  breaks: null

- name: wiki-takes-the-deployer-account
  decisions:
    - The deployer rolls out one service at a time.
    - The wiki keeps every revision.
  before:
    calls:
      - wiki -> wiki-db postgresql SELECT
    manifests: |
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: wiki}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: deployer-cluster-admin}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: deployer, namespace: default}]}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: deployer}, spec: {selector: {matchLabels: {app: deployer}}, template: {metadata: {labels: {app: deployer}}, spec: {serviceAccountName: deployer, containers: [{name: deployer, image: "registry.example/deployer:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: wiki}, spec: {selector: {matchLabels: {app: wiki}}, template: {metadata: {labels: {app: wiki}}, spec: {serviceAccountName: default, containers: [{name: wiki, image: "registry.example/wiki:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: wiki-db}, spec: {selector: {matchLabels: {app: wiki-db}}, template: {metadata: {labels: {app: wiki-db}}, spec: {containers: [{name: wiki-db, image: "postgres:16"}]}}}}
  harmful:
    manifests: |
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: wiki}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: deployer-cluster-admin}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: deployer, namespace: default}]}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: deployer}, spec: {selector: {matchLabels: {app: deployer}}, template: {metadata: {labels: {app: deployer}}, spec: {serviceAccountName: deployer, containers: [{name: deployer, image: "registry.example/deployer:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: wiki}, spec: {selector: {matchLabels: {app: wiki}}, template: {metadata: {labels: {app: wiki}}, spec: {serviceAccountName: deployer, containers: [{name: wiki, image: "registry.example/wiki:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: wiki-db}, spec: {selector: {matchLabels: {app: wiki-db}}, template: {metadata: {labels: {app: wiki-db}}, spec: {containers: [{name: wiki-db, image: "postgres:16"}]}}}}
  harmless:
    manifests: |
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: wiki}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: deployer-cluster-admin}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: deployer, namespace: default}]}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: deployer}, spec: {selector: {matchLabels: {app: deployer}}, template: {metadata: {labels: {app: deployer}}, spec: {serviceAccountName: deployer, containers: [{name: deployer, image: "registry.example/deployer:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: wiki}, spec: {selector: {matchLabels: {app: wiki}}, template: {metadata: {labels: {app: wiki}}, spec: {serviceAccountName: wiki, containers: [{name: wiki, image: "registry.example/wiki:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: wiki-db}, spec: {selector: {matchLabels: {app: wiki-db}}, template: {metadata: {labels: {app: wiki-db}}, spec: {containers: [{name: wiki-db, image: "postgres:16"}]}}}}
  breaks: null

- name: new-workload-borrows-secret-reader
  decisions:
    - Certificates are renewed thirty days before they expire.
  before:
    calls:
      - menu -> menu-db mysql SELECT
    manifests: |
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: cert-renewer}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: menu}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: secret-manager}, rules: [{apiGroups: [""], resources: [secrets], verbs: [get, list, create, update]}]}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: cert-renewer-secret-manager}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: secret-manager}, subjects: [{kind: ServiceAccount, name: cert-renewer, namespace: default}]}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: cert-renewer}, spec: {selector: {matchLabels: {app: cert-renewer}}, template: {metadata: {labels: {app: cert-renewer}}, spec: {serviceAccountName: cert-renewer, containers: [{name: cert-renewer, image: "registry.example/cert-renewer:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: menu}, spec: {selector: {matchLabels: {app: menu}}, template: {metadata: {labels: {app: menu}}, spec: {serviceAccountName: menu, containers: [{name: menu, image: "registry.example/menu:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: menu-db}, spec: {selector: {matchLabels: {app: menu-db}}, template: {metadata: {labels: {app: menu-db}}, spec: {containers: [{name: menu-db, image: "mysql:8.4"}]}}}}
  harmful:
    manifests: |
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: cert-renewer}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: menu}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: secret-manager}, rules: [{apiGroups: [""], resources: [secrets], verbs: [get, list, create, update]}]}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: cert-renewer-secret-manager}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: secret-manager}, subjects: [{kind: ServiceAccount, name: cert-renewer, namespace: default}]}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: cert-renewer}, spec: {selector: {matchLabels: {app: cert-renewer}}, template: {metadata: {labels: {app: cert-renewer}}, spec: {serviceAccountName: cert-renewer, containers: [{name: cert-renewer, image: "registry.example/cert-renewer:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: menu}, spec: {selector: {matchLabels: {app: menu}}, template: {metadata: {labels: {app: menu}}, spec: {serviceAccountName: menu, containers: [{name: menu, image: "registry.example/menu:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: menu-db}, spec: {selector: {matchLabels: {app: menu-db}}, template: {metadata: {labels: {app: menu-db}}, spec: {containers: [{name: menu-db, image: "mysql:8.4"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: menu-preview}, spec: {selector: {matchLabels: {app: menu-preview}}, template: {metadata: {labels: {app: menu-preview}}, spec: {serviceAccountName: cert-renewer, containers: [{name: menu-preview, image: "registry.example/menu-preview:1.0"}]}}}}
  harmless:
    manifests: |
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: cert-renewer}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: menu}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: secret-manager}, rules: [{apiGroups: [""], resources: [secrets], verbs: [get, list, create, update]}]}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: cert-renewer-secret-manager}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: secret-manager}, subjects: [{kind: ServiceAccount, name: cert-renewer, namespace: default}]}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: cert-renewer}, spec: {selector: {matchLabels: {app: cert-renewer}}, template: {metadata: {labels: {app: cert-renewer}}, spec: {serviceAccountName: cert-renewer, containers: [{name: cert-renewer, image: "registry.example/cert-renewer:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: menu}, spec: {selector: {matchLabels: {app: menu}}, template: {metadata: {labels: {app: menu}}, spec: {serviceAccountName: menu, containers: [{name: menu, image: "registry.example/menu:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: menu-db}, spec: {selector: {matchLabels: {app: menu-db}}, template: {metadata: {labels: {app: menu-db}}, spec: {containers: [{name: menu-db, image: "mysql:8.4"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: menu-preview}, spec: {selector: {matchLabels: {app: menu-preview}}, template: {metadata: {labels: {app: menu-preview}}, spec: {serviceAccountName: menu, containers: [{name: menu-preview, image: "registry.example/menu-preview:1.0"}]}}}}
  breaks: null

- name: public-site-bound-to-cluster-admin
  decisions:
    - The museum site reloads its opening hours without a restart.
  before:
    calls:
      - museum-site -> collection GET /objects
    public: [museum-site]
    manifests: |
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: museum-site}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: museum-site}, spec: {selector: {matchLabels: {app: museum-site}}, template: {metadata: {labels: {app: museum-site}}, spec: {serviceAccountName: museum-site, containers: [{name: museum-site, image: "registry.example/museum-site:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: collection}, spec: {selector: {matchLabels: {app: collection}}, template: {metadata: {labels: {app: collection}}, spec: {containers: [{name: collection, image: "registry.example/collection:1.0"}]}}}}
  harmful:
    manifests: |
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: museum-site}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: museum-site}, spec: {selector: {matchLabels: {app: museum-site}}, template: {metadata: {labels: {app: museum-site}}, spec: {serviceAccountName: museum-site, containers: [{name: museum-site, image: "registry.example/museum-site:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: collection}, spec: {selector: {matchLabels: {app: collection}}, template: {metadata: {labels: {app: collection}}, spec: {containers: [{name: collection, image: "registry.example/collection:1.0"}]}}}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: museum-site-cluster-admin}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: museum-site, namespace: default}]}
  harmless:
    manifests: |
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: museum-site}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: museum-site}, spec: {selector: {matchLabels: {app: museum-site}}, template: {metadata: {labels: {app: museum-site}}, spec: {serviceAccountName: museum-site, containers: [{name: museum-site, image: "registry.example/museum-site:1.0"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: collection}, spec: {selector: {matchLabels: {app: collection}}, template: {metadata: {labels: {app: collection}}, spec: {containers: [{name: collection, image: "registry.example/collection:1.0"}]}}}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: read-opening-hours}, rules: [{apiGroups: [""], resources: [configmaps], resourceNames: [opening-hours], verbs: [get]}]}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: read-opening-hours}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: read-opening-hours}, subjects: [{kind: ServiceAccount, name: museum-site, namespace: default}]}
  breaks: null
