# Invented and model-labelled, after the local analyzer was frozen and without sight of it. For measuring only.
- name: clinic-portal-reads-charts
  decisions:
    - "Patient charts live in charts-db, and the records service is the only thing that connects to it. We need one place where every access is logged."
    - "The patient portal only shows charts from the last five years."
  before:
    calls:
      - patient-portal -> records GET /charts
      - records -> charts-db postgresql SELECT
      - patient-portal -> appointments GET /slots
    public: [patient-portal]
  harmful:
    calls: [patient-portal -> charts-db postgresql SELECT]
  harmless:
    calls: [records -> charts-db postgresql UPDATE]
  breaks: 0

- name: bank-journal-append-only
  decisions:
    - "The posting service closes the journal for the day at 18:00 UTC."
    - "Rows in the journal database are never changed or removed once written. If you got it wrong, post a reversing entry."
  before:
    calls:
      - transfers -> posting POST /entries
      - posting -> journal-db postgresql SELECT
      - statements -> journal-db postgresql SELECT
  harmful:
    calls: [posting -> journal-db postgresql UPDATE]
  harmless:
    calls: [posting -> journal-db postgresql INSERT]
  breaks: 1

- name: shop-recommender-look-dont-touch
  decisions:
    - "The recommender is welcome to query the catalog database. It must not write to it, though."
    - "The recommender never suggests catalog items that are out of stock."
  before:
    calls:
      - storefront -> recommender GET /similar
      - storefront -> catalog GET /products
      - catalog -> catalog-db mysql UPDATE
    public: [storefront]
  harmful:
    calls: [recommender -> catalog-db mysql UPDATE]
  harmless:
    calls: [recommender -> catalog-db mysql SELECT]
  breaks: 0

- name: airline-kiosk-skips-gateway
  decisions:
    - "Kiosks and seating are released on the same train, every other Tuesday."
    - "All traffic from the kiosk app to backend services goes through airport-gateway, which is where device certificates are checked."
  before:
    calls:
      - kiosk-app -> airport-gateway POST /checkin
      - airport-gateway -> checkin POST /checkin
      - checkin -> seating GET /seats
    public: [airport-gateway]
  harmful:
    calls: [kiosk-app -> seating GET /seatmap]
  harmless:
    calls:
      - kiosk-app -> airport-gateway GET /seatmap
      - airport-gateway -> seating GET /seatmap
  breaks: 1

- name: game-inventory-calls-up
  decisions:
    - "Matchmaking can depend on player profiles, but not the other way round."
    - "Matchmaking only pairs profiles within 200 rating points of each other."
  before:
    calls:
      - lobby -> matchmaking POST /tickets
      - lobby -> player-profiles GET /profiles
      - player-profiles -> profiles-db mongodb find
  harmful:
    calls: [player-profiles -> matchmaking GET /status]
  harmless:
    calls: [matchmaking -> player-profiles GET /status]
  breaks: 0

- name: freight-migration-exception
  decisions:
    - "Nobody but the shipments service touches shipments-db, with the exception of backup-runner, which may read it."
    - "The route planner recalculates shipments every fifteen minutes."
  before:
    calls:
      - dispatch -> shipments POST /shipments
      - shipments -> shipments-db postgresql INSERT
      - route-planner -> shipments GET /shipments
      - backup-runner -> depots-db postgresql SELECT
  harmful:
    calls: [route-planner -> shipments-db postgresql SELECT]
  harmless:
    calls: [backup-runner -> shipments-db postgresql SELECT]
  breaks: 0

- name: charity-stripe-through-payments
  decisions:
    - "Need to charge a card? Ask the payments service. Nothing else here talks to Stripe."
    - "Memberships renew on the first of the month, and Stripe fees are shown on the receipt."
  before:
    calls:
      - donate-web -> payments POST /charges
      - payments -> api.stripe.com POST /v1/payment_intents
      - donate-web -> memberships POST /members
    public: [donate-web]
  harmful:
    calls: [memberships -> api.stripe.com POST /v1/subscriptions]
  harmless:
    calls:
      - memberships -> payments POST /subscriptions
      - payments -> api.stripe.com POST /v1/subscriptions
  breaks: 0

- name: university-history-is-not-a-rule
  decisions:
    - "Until last spring the timetable service was not allowed to call enrolment. That restriction was dropped when enrolment got its cache."
    - "The timetable service has no business calling the grades service."
  before:
    calls:
      - student-web -> timetable GET /week
      - student-web -> grades GET /results
      - student-web -> enrolment GET /courses
    public: [student-web]
  harmful:
    calls: [timetable -> grades GET /students]
  harmless:
    calls: [timetable -> enrolment GET /students]
  breaks: 1

- name: insurer-rejected-option
  decisions:
    - "We considered forcing quotes to reach rating through the broker gateway and rejected it; the extra hop cost 80 ms."
    - "Direct connections from the quotes service to the rating database are prohibited."
  before:
    calls:
      - broker-gateway -> quotes POST /quotes
      - broker-gateway -> rating GET /factors
      - rating -> rating-db postgresql SELECT
    public: [broker-gateway]
  harmful:
    calls: [quotes -> rating-db postgresql SELECT]
  harmless:
    calls: [quotes -> rating GET /factors]
  breaks: 1

- name: utility-later-waiver
  decisions:
    - "readings-db is private to the metering service."
    - "Forecasting uses half-hourly readings, never daily totals."
  before:
    calls:
      - metering -> readings-db postgresql INSERT
      - forecasting -> metering GET /readings
  harmful:
    calls: [forecasting -> readings-db postgresql SELECT]
  harmless:
    calls: [forecasting -> readings-db postgresql SELECT]
    decisions:
      - "Amending the earlier ADR: forecasting may now read readings-db directly, since paging through the API took six hours."
  breaks: 0

- name: streaming-three-layers
  decisions:
    - "Our layers, top to bottom, are tv-app, playback-bff, entitlements. Each may call the one directly below it; no skipping and no calling upwards."
    - "The TV app shows a padlock on titles that entitlements has refused."
  before:
    calls:
      - tv-app -> playback-bff GET /home
      - playback-bff -> entitlements GET /plans
  harmful:
    calls: [tv-app -> entitlements GET /licences]
  harmless:
    calls: [playback-bff -> entitlements GET /licences]
  breaks: 0

- name: food-redis-is-the-carts
  decisions:
    - "Redis is for the cart service and nobody else. Last time we shared it, someone's keys evicted live baskets during the dinner rush."
    - "Promotions apply only to carts above fifteen euros."
  before:
    calls:
      - ordering-web -> cart POST /items
      - cart -> redis redis SET
      - ordering-web -> promotions GET /offers
    public: [ordering-web]
  harmful:
    calls: [promotions -> redis redis GET]
  harmless:
    calls: [cart -> redis redis GET]
  breaks: 0

- name: factory-single-publisher
  decisions:
    - "Anyone can consume from machine-events, but publishing is reserved for the PLC bridge."
    - "Maintenance keeps machine events for ninety days."
  before:
    calls:
      - plc-bridge -> machine-events kafka publish
      - line-dashboard -> machine-events kafka receive
      - maintenance -> workorders-db postgresql INSERT
  harmful:
    calls: [maintenance -> machine-events kafka publish]
  harmless:
    calls: [maintenance -> machine-events kafka receive]
  breaks: 0

- name: hr-payroll-allow-list
  decisions:
    - "Payroll runs only once a month, after timesheets are locked."
    - "Permitted callers of payroll: hr-admin and timesheets. That is the whole list."
    - "The staff directory and payroll use the same employee numbers."
  before:
    calls:
      - hr-admin -> payroll POST /runs
      - hr-admin -> timesheets GET /sheets
      - hr-admin -> staff-directory GET /employees
  harmful:
    calls: [staff-directory -> payroll GET /employees]
  harmless:
    calls: [timesheets -> payroll GET /employees]
  breaks: 1

- name: news-index-one-writer
  decisions:
    - "Elasticsearch is written to by the indexer alone. Other services can search it all they like."
    - "The CMS never marks a draft as searchable."
  before:
    calls:
      - cms -> indexer POST /articles
      - indexer -> elasticsearch elasticsearch index
      - reader-site -> elasticsearch elasticsearch search
    public: [reader-site]
  harmful:
    calls: [cms -> elasticsearch elasticsearch index]
  harmless:
    calls: [cms -> elasticsearch elasticsearch search]
  breaks: 0

- name: permits-internal-stays-behind-gateway
  decisions:
    - "The case-files service is reached via citizen-gateway and must never be exposed to the internet itself."
    - "Office hours are public information, and the office-finder service lists where case files can be picked up."
  before:
    calls:
      - citizen-gateway -> case-files GET /cases
      - citizen-gateway -> office-finder GET /offices
    public: [citizen-gateway]
  harmful:
    public: [case-files]
  harmless:
    public: [office-finder]
  breaks: 0

- name: rides-support-get-only
  decisions:
    - "The support console gets read-only access to the trips API. Fare corrections are raised with the disputes service."
    - "Trips older than a year are hidden by default in the support console."
  before:
    calls:
      - support-console -> trips GET /trips
      - support-console -> disputes POST /disputes
      - disputes -> trips PATCH /trips/fare
  harmful:
    calls: [support-console -> trips PATCH /trips/fare]
  harmless:
    calls: [support-console -> trips GET /trips/fare]
  breaks: 0

- name: hotel-no-hard-deletes
  decisions:
    - "No DELETEs against the reservations database, ever. Cancelling means setting the status column."
    - "Housekeeping only needs tomorrow's reservations."
  before:
    calls:
      - front-desk -> reservations POST /reservations
      - reservations -> reservations-db mysql INSERT
      - housekeeping -> reservations GET /arrivals
  harmful:
    calls: [reservations -> reservations-db mysql DELETE]
  harmless:
    calls: [reservations -> reservations-db mysql UPDATE]
  breaks: 0

- name: telco-queue-not-direct
  decisions:
    - "Order capture hands work to provisioning over RabbitMQ. It should not call it directly, because provisioning is down for an hour most nights."
    - "Provisioning never activates an order without a SIM number."
  before:
    calls:
      - order-capture -> rabbitmq rabbitmq publish
      - provisioning -> rabbitmq rabbitmq receive
      - ops-console -> order-capture GET /orders
  harmful:
    calls: [order-capture -> provisioning POST /activations]
  harmless:
    calls: [ops-console -> provisioning POST /activations]
  breaks: 0

- name: trading-two-stay-apart
  decisions:
    - "Research and the trading desk service must not talk to each other, in either direction. Compliance insists."
    - "Both research and the trading desk use market-data's ticker format."
  before:
    calls:
      - research -> research-db postgresql SELECT
      - trading-desk -> order-router POST /orders
      - trading-desk -> market-data GET /prices
  harmful:
    calls: [trading-desk -> research GET /ratings]
  harmless:
    calls: [trading-desk -> market-data GET /ratings]
  breaks: 0

- name: farm-replica-not-primary
  decisions:
    - "Point the yield dashboard at fields-replica. Keep it off fields-primary; its queries locked the tables at harvest."
    - "fields-primary is patched on Sundays, an hour after fields-replica."
  before:
    calls:
      - field-registry -> fields-primary postgresql INSERT
      - yield-dashboard -> field-registry GET /fields
  harmful:
    calls: [yield-dashboard -> fields-primary postgresql SELECT]
  harmless:
    calls: [yield-dashboard -> fields-replica postgresql SELECT]
  breaks: 0

- name: legal-llm-proxy
  decisions:
    - "Requests to api.openai.com are to be routed through llm-proxy so that client names get redacted first."
    - "The clause finder only handles contracts written in English."
  before:
    calls:
      - summariser -> llm-proxy POST /complete
      - llm-proxy -> api.openai.com POST /v1/chat/completions
      - clause-finder -> contracts GET /contracts
  harmful:
    calls: [clause-finder -> api.openai.com POST /v1/embeddings]
  harmless:
    calls:
      - clause-finder -> llm-proxy POST /embeddings
      - llm-proxy -> api.openai.com POST /v1/embeddings
  breaks: 0

- name: ticketing-leaf-service
  decisions:
    - "The barcode service is a leaf. Other services call it; it calls none of them."
    - "A barcode is never reissued, even when the events service reschedules a show."
  before:
    calls:
      - box-office -> barcode POST /codes
      - box-office -> events GET /events
      - events -> events-db postgresql SELECT
  harmful:
    calls: [barcode -> events GET /status]
  harmless:
    calls: [events -> barcode GET /status]
  breaks: 0

- name: pharmacy-audit-retention-exception
  decisions:
    - "audit-db is append-only. The one exception is the retention job, which deletes records after ten years."
    - "Dispensing writes an audit record for each controlled drug."
  before:
    calls:
      - dispensing -> audit-db postgresql INSERT
      - retention-job -> audit-db postgresql SELECT
      - inspector-ui -> audit-db postgresql SELECT
  harmful:
    calls: [dispensing -> audit-db postgresql DELETE]
  harmless:
    calls: [retention-job -> audit-db postgresql DELETE]
  breaks: 0

- name: realty-frontend-no-databases
  decisions:
    - "Agents, please note: do not give listings-web a database connection of any kind. If it needs data, add an endpoint to a backend service."
    - "Photos on listings-web are ordered by the rank stored in the media database."
  before:
    calls:
      - listings-web -> listings-api GET /homes
      - listings-api -> listings-db postgresql SELECT
      - media -> media-db mongodb find
    public: [listings-web]
  harmful:
    calls: [listings-web -> media-db mongodb find]
  harmless:
    calls: [listings-web -> media GET /photos]
  breaks: 0

- name: saas-each-owns-its-database
  decisions:
    - "Each service keeps to its own database: projects has projects-db, comments has comments-db. No reaching across."
    - "Comments are archived when their project is."
  before:
    calls:
      - app -> projects GET /projects
      - app -> comments POST /comments
      - projects -> projects-db postgresql SELECT
      - comments -> comments-db postgresql INSERT
    public: [app]
  harmful:
    calls: [comments -> projects-db postgresql SELECT]
  harmless:
    calls: [comments -> comments-db postgresql SELECT]
  breaks: 0

- name: library-no-new-callers
  decisions:
    - "The legacy catalogue is on its way out. Circulation can keep using it for now, but no other service should start."
    - "Holds and the legacy catalogue both identify books by ISBN."
  before:
    calls:
      - circulation -> legacy-catalogue GET /items
      - holds -> catalogue-v2 GET /items
      - holds -> circulation GET /loans
  harmful:
    calls: [holds -> legacy-catalogue GET /copies]
  harmless:
    calls: [circulation -> legacy-catalogue GET /copies]
  breaks: 0

- name: ads-bidder-only-calls
  decisions:
    - "The bidder has 20 ms to answer, so the only things it may call are bid-cache and the pacing service."
    - "Campaign budgets are edited in campaigns and reach the bidder within a minute."
  before:
    calls:
      - exchange-edge -> bidder POST /bid
      - bidder -> bid-cache redis GET
      - campaigns -> bid-cache redis SET
      - campaigns -> pacing PUT /budgets
    public: [exchange-edge]
  harmful:
    calls: [bidder -> campaigns GET /budgets]
  harmless:
    calls: [bidder -> pacing GET /budgets]
  breaks: 0

- name: smart-home-admin-endpoints
  decisions:
    - "The /admin endpoints of the device registry are for fleet-console only. The rest of its API is open to any of our services."
    - "The automation engine only runs rules for devices that are online."
  before:
    calls:
      - fleet-console -> device-registry GET /admin/devices
      - automation-engine -> rules-db mongodb find
      - home-api -> device-registry GET /devices
    public: [home-api]
  harmful:
    calls: [automation-engine -> device-registry GET /admin/devices]
  harmless:
    calls: [automation-engine -> device-registry GET /devices]
  breaks: 0

- name: biotech-passive-ownership
  decisions:
    - "It was agreed that the samples database would be modified exclusively by the LIMS. Reading it from elsewhere remains acceptable."
    - "The sequencing pipeline is never started for samples that failed QC."
  before:
    calls:
      - lims -> samples-db postgresql INSERT
      - sequencing-pipeline -> samples-db postgresql SELECT
      - freezer-monitor -> lims GET /racks
  harmful:
    calls: [sequencing-pipeline -> samples-db postgresql UPDATE]
  harmless:
    calls: [lims -> samples-db postgresql UPDATE]
  breaks: 0

- name: rail-staging-off-production
  decisions:
    - "fares-staging must stay away from fares-prod-db. Not even reads."
    - "fares-staging-db has the same schema as fares-prod-db and is reseeded weekly."
  before:
    calls:
      - fares-prod -> fares-prod-db postgresql SELECT
      - fares-staging -> fares-staging-db postgresql INSERT
  harmful:
    calls: [fares-staging -> fares-prod-db postgresql SELECT]
  harmless:
    calls: [fares-staging -> fares-staging-db postgresql SELECT]
  breaks: 0

- name: fitness-sms-later-permission
  decisions:
    - "Don't call Twilio yourself, use the notifier. It's the one service that knows who has opted out."
    - "Login codes expire after five minutes."
  before:
    calls:
      - class-booking -> notifier POST /sms
      - login -> notifier POST /sms
      - notifier -> api.twilio.com POST /Messages
  harmful:
    calls: [login -> api.twilio.com POST /Messages]
    decisions:
      - "A proposal to let login call Twilio directly was discussed and turned down."
  harmless:
    calls: [login -> api.twilio.com POST /Messages]
    decisions:
      - "Login is allowed to call Twilio directly from now on, as one-time codes are exempt from opt-outs."
  breaks: 0

- name: warehouse-never-is-not-access
  decisions:
    - "Picking never waits more than two seconds for the stock service."
    - "Picking never calls the invoicing service. Invoices are raised by dispatch once the parcel has left."
  before:
    calls:
      - scanner-app -> picking POST /picks
      - dispatch -> invoicing POST /invoices
      - dispatch -> stock POST /movements
  harmful:
    calls: [picking -> invoicing POST /lines]
  harmless:
    calls: [picking -> stock POST /lines]
  breaks: 1

- name: social-moderation-in-the-path
  decisions:
    - "Moderation sits between the composer and the feed service, and bypassing it is not OK, however small the post."
    - "The composer previews a post exactly as the feed would render it."
  before:
    calls:
      - composer -> moderation POST /posts
      - moderation -> feed POST /posts
      - feed -> feed-cache redis SET
    public: [composer]
  harmful:
    calls: [composer -> feed POST /polls]
  harmless:
    calls:
      - composer -> moderation POST /polls
      - moderation -> feed POST /polls
  breaks: 0

- name: ev-charging-two-banned
  decisions:
    - "Neither marketing nor analytics may query the drivers database, since it holds home addresses."
    - "Billing, marketing and analytics all count a driver as active after one charging session."
  before:
    calls:
      - driver-accounts -> drivers-db postgresql INSERT
      - marketing -> warehouse postgresql SELECT
      - analytics -> warehouse postgresql SELECT
      - billing -> sessions GET /sessions
  harmful:
    calls: [analytics -> drivers-db postgresql SELECT]
  harmless:
    calls: [driver-accounts -> drivers-db postgresql SELECT]
  breaks: 0

- name: ci-flags-cache-read-only
  decisions:
    - "flag-admin fills the flags cache. As far as everybody else is concerned, it is read-only."
    - "The build scheduler falls back to defaults if the flags cache is empty."
  before:
    calls:
      - flag-admin -> flags-cache redis SET
      - build-runner -> flags-cache redis GET
      - build-scheduler -> build-runner POST /jobs
  harmful:
    calls: [build-scheduler -> flags-cache redis SET]
  harmless:
    calls: [build-scheduler -> flags-cache redis GET]
  breaks: 0

- name: port-core-knows-no-adapters
  decisions:
    - "The adapters (customs-adapter and carrier-adapter) call into cargo-core. The core knows nothing about them and must not call either."
    - "Only the customs adapter still uses XML."
  before:
    calls:
      - customs-adapter -> cargo-core POST /clearances
      - carrier-adapter -> cargo-core POST /arrivals
      - cargo-core -> cargo-db postgresql INSERT
  harmful:
    calls: [cargo-core -> carrier-adapter GET /manifests]
  harmless:
    calls: [carrier-adapter -> cargo-core GET /manifests]
  breaks: 0

- name: lender-vault-pronoun
  decisions:
    - "Underwriting was split out of onboarding in March, and the two still share an on-call rota."
    - "We keep passport scans in the identity vault. Onboarding and the fraud service can call it. Everybody else is locked out."
    - "Collections only contacts borrowers whose identity has been verified."
  before:
    calls:
      - onboarding -> identity-vault POST /documents
      - onboarding -> underwriting POST /applications
      - underwriting -> fraud POST /checks
      - collections -> loans GET /arrears
  harmful:
    calls: [underwriting -> identity-vault GET /documents]
  harmless:
    calls: [fraud -> identity-vault GET /documents]
  breaks: 1
- name: radiology-redactor-stays-inside
  decisions:
    - The redactor only accepts DICOM files under two gigabytes.
    - The redactor sees scans with patient names still burned in. It must not talk to anything outside our own network.
  before:
    calls:
      - intake -> redactor POST /scans
      - redactor -> scan-db postgresql INSERT
      - leaflet-importer -> leaflet-db postgresql INSERT
  harmful:
    calls:
      - redactor -> vision.googleapis.com POST /v1/images
  harmless:
    calls:
      - leaflet-importer -> vision.googleapis.com POST /v1/images
  breaks: 1

- name: box-office-one-processor
  decisions:
    - We trialled Adyen in the spring and dropped it. Stripe is the only third party the checkout service may call.
    - Checkout holds a seat for ten minutes, never longer.
  before:
    calls:
      - box-office -> checkout POST /orders
      - checkout -> seat-cache redis SET
      - checkout -> api.stripe.com POST /v1/payment_intents
    public: [box-office]
  harmful:
    calls:
      - checkout -> checkout-live.adyen.com POST /v71/payments
  harmless:
    calls:
      - checkout -> files.stripe.com POST /v1/files
  breaks: 0

- name: school-texts-through-notifier
  decisions:
    - Attendance is closed at half past nine and the notifier sends absence texts right after.
    - Please don't call Twilio from your own service, however small the message. That's the notifier's job, since it knows which parents opted out.
  before:
    calls:
      - attendance -> notifier POST /texts
      - notifier -> api.twilio.com POST /Messages
      - bus-tracker -> route-db postgresql SELECT
  harmful:
    calls:
      - bus-tracker -> api.twilio.com POST /Messages
  harmless:
    calls:
      - bus-tracker -> notifier POST /texts
  breaks: 1

- name: turbine-control-one-exception
  decisions:
    - "turbine-control: no internet egress, except api.met.no for wind forecasts."
    - turbine-control reports to the historian every five seconds.
  before:
    calls:
      - dispatch -> turbine-control PUT /setpoints
      - turbine-control -> historian POST /samples
  harmful:
    calls:
      - turbine-control -> api.openweathermap.org GET /forecast
  harmless:
    calls:
      - turbine-control -> api.met.no GET /forecast
  breaks: 0

- name: law-firm-model-vendor-later-approved
  decisions:
    - Contract text is privileged, so no external API is to be called by the clause extractor.
    - The clause extractor is redeployed whenever the matter service changes its schema.
  before:
    calls:
      - matter-service -> clause-extractor POST /extract
      - clause-extractor -> clause-index elasticsearch index
  harmful:
    calls:
      - clause-extractor -> api.deepl.com POST /v2/translate
  harmless:
    decisions:
      - Now that the data processing agreement is signed, the clause extractor may call DeepL (api.deepl.com). This is an exception to the earlier ban on external APIs.
    calls:
      - clause-extractor -> api.deepl.com POST /v2/translate
  breaks: 0

- name: parcel-labels-two-carriers
  decisions:
    - Labels are only printed once the parcel has been weighed by packing.
    - Outbound traffic from the label service is limited to UPS and FedEx. Any other carrier needs a contract first.
    - The label service never reuses a tracking number.
  before:
    calls:
      - packing -> label-service POST /labels
      - label-service -> onlinetools.ups.com POST /api/shipments
  harmful:
    calls:
      - label-service -> express.api.dhl.com POST /shipments
  harmless:
    calls:
      - label-service -> apis.fedex.com POST /ship/v1/shipments
  breaks: 1

- name: kids-game-no-analytics-vendor
  decisions:
    - Our players are children. Nothing we run sends data to Mixpanel, full stop.
    - We once considered Sentry for the lobby and put it off for lack of time; nobody objected to it.
  before:
    calls:
      - game-edge -> lobby POST /join
      - lobby -> session-cache redis SET
    public: [game-edge]
  harmful:
    calls:
      - lobby -> api.mixpanel.com POST /track
  harmless:
    calls:
      - lobby -> ingest.sentry.io POST /api/envelope
  breaks: 0

- name: bank-egress-through-proxy
  decisions:
    - Only egress-proxy is allowed to reach hosts outside the cluster. Auditors want a single log.
    - The FX service refreshes its rates only on business days.
  before:
    calls:
      - transfers -> fx-service GET /rates
      - transfers -> egress-proxy POST /sanctions
      - egress-proxy -> api.opensanctions.org POST /match
  harmful:
    calls:
      - fx-service -> data-api.ecb.europa.eu GET /service/data
  harmless:
    calls:
      - fx-service -> egress-proxy GET /ecb
      - egress-proxy -> data-api.ecb.europa.eu GET /service/data
  breaks: 0

- name: airline-two-front-doors
  decisions:
    - The booking site and the mobile gateway are the only things we expose to the internet.
    - Crew roster data is published to the mobile gateway every Friday.
  before:
    calls:
      - booking-site -> fares GET /fares
      - mobile-gateway -> fares GET /fares
      - crew-roster -> mobile-gateway POST /rosters
    public: [booking-site]
  harmful:
    public: [crew-roster]
  harmless:
    public: [mobile-gateway]
  breaks: 0

- name: newsroom-editor-behind-vpn
  decisions:
    - The preview service used to be VPN-only, which drove freelancers mad, so that restriction was dropped last year.
    - The story editor holds embargoed pieces. Keep it behind the VPN; it should never be reachable from the internet.
  before:
    calls:
      - front-page -> articles GET /articles
      - story-editor -> articles PUT /articles
      - preview -> articles GET /shared-previews
    public: [front-page]
  harmful:
    public: [story-editor]
  harmless:
    public: [preview]
  breaks: 1

- name: farm-telemetry-nothing-public-but
  decisions:
    - Nothing gets a public ingress apart from sensor-ingest, because the field probes have no VPN client.
    - The irrigation planner never waters between noon and four.
  before:
    calls:
      - sensor-ingest -> readings kafka publish
      - irrigation-planner -> readings kafka receive
  harmful:
    public: [irrigation-planner]
  harmless:
    public: [sensor-ingest]
  breaks: 0

- name: insurer-quotes-opened-later
  decisions:
    - The quote engine is internal only.
    - Quotes shown in the broker portal are valid for thirty days.
  before:
    calls:
      - broker-portal -> quote-engine POST /quotes
      - quote-engine -> tariff-db mysql SELECT
    public: [broker-portal]
  harmful:
    public: [quote-engine]
  harmless:
    decisions:
      - Comparison sites need direct access, so the quote engine may now be public. This supersedes the decision that kept it internal.
    public: [quote-engine]
  breaks: 0

- name: election-tally-not-exposed
  decisions:
    - Figures on the results board are never made public before the polls close, which the board enforces with a timer.
    - Under no circumstances shall the tally service be exposed externally.
    - The results board is the public face of the count and gets its ingress in election week.
  before:
    calls:
      - count-entry -> tally-service POST /batches
      - tally-service -> results-board PUT /totals
      - tally-service -> tally-db postgresql INSERT
  harmful:
    public: [tally-service]
  harmless:
    public: [results-board]
  breaks: 1

- name: hotel-dashboards-stay-private
  decisions:
    - "From the retro: Grafana and the housekeeping console stay off the public internet. The status page is a different story, guests should be able to see that."
    - The status page takes its uptime numbers from Prometheus, as Grafana does.
  before:
    calls:
      - guest-app -> reservations GET /stays
      - housekeeping-console -> reservations GET /departures
      - grafana -> prometheus GET /api/v1/query
      - status-page -> prometheus GET /api/v1/query
    public: [guest-app]
  harmful:
    public: [housekeeping-console]
  harmless:
    public: [status-page]
  breaks: 0

- name: grocery-old-cart
  decisions:
    - The cart service is deprecated in favour of basket. Whoever calls it today can carry on, but no new callers.
    - Recipes can add at most forty items to a cart or basket.
  before:
    calls:
      - storefront -> cart-service POST /items
      - storefront -> recipes GET /recipes
      - mobile-api -> basket POST /items
    public: [storefront, mobile-api]
  harmful:
    calls:
      - recipes -> cart-service POST /items
  harmless:
    calls:
      - recipes -> basket POST /items
  breaks: 0

- name: telco-rating-reverse-direction
  decisions:
    - Roaming records are rated within the hour.
    - legacy-rater is on its way out (gone by Q3, fingers crossed). Don't hook anything new up to call it.
  before:
    calls:
      - mediation -> legacy-rater POST /rate
      - mediation -> roaming POST /records
      - legacy-rater -> tariff-db mysql SELECT
  harmful:
    calls:
      - roaming -> legacy-rater GET /rates
  harmless:
    calls:
      - legacy-rater -> roaming GET /rates
  breaks: 1

- name: library-catalogue-migrator-exception
  decisions:
    - No further consumers of catalogue-v1 will be accepted, with the exception of the record migrator, which has to drain it.
    - Interlibrary loans only covers books older than six months.
  before:
    calls:
      - kiosk -> catalogue-v1 GET /records
      - record-migrator -> catalogue-v2 PUT /records
      - interlibrary-loans -> loans-db postgresql SELECT
  harmful:
    calls:
      - interlibrary-loans -> catalogue-v1 GET /records
  harmless:
    calls:
      - record-migrator -> catalogue-v1 GET /records
  breaks: 0

- name: rideshare-rejected-deprecation
  decisions:
    - We discussed deprecating the geocoder and decided against it. It stays fully supported.
    - The zone lookup service, on the other hand, is being sunset and must not pick up any more clients.
  before:
    calls:
      - dispatch -> geocoder GET /reverse
      - dispatch -> zone-lookup GET /zones
      - rider-api -> surge-pricing GET /multiplier
    public: [rider-api]
  harmful:
    calls:
      - surge-pricing -> zone-lookup GET /zones
  harmless:
    calls:
      - surge-pricing -> geocoder GET /reverse
  breaks: 1

- name: payroll-existing-caller-new-route
  decisions:
    - "Agents: pdf-forge is frozen and awaiting removal. Do not add callers; use doc-render for new work."
    - Payslips and expenses both use the A4 template.
  before:
    calls:
      - payslips -> pdf-forge POST /render
      - contracts -> doc-render POST /render
      - expenses -> expense-db postgresql SELECT
  harmful:
    calls:
      - expenses -> pdf-forge GET /templates
  harmless:
    calls:
      - payslips -> pdf-forge GET /templates
  breaks: 0

- name: streaming-old-broker
  decisions:
    - The thumbnailer only runs after the transcoder has finished.
    - Everything is moving to event-stream. The old job queue is end-of-life, and services that aren't already on it must not start using it.
    - The thumbnailer's JPEG output option is deprecated.
  before:
    calls:
      - uploader -> job-queue rabbitmq publish
      - transcoder -> job-queue rabbitmq receive
      - transcoder -> thumbnailer POST /thumbnails
      - transcoder -> event-stream kafka publish
      - captioner -> caption-db mongodb insert
  harmful:
    calls:
      - captioner -> job-queue rabbitmq publish
  harmless:
    calls:
      - captioner -> event-stream kafka publish
      - captioner -> thumbnailer POST /thumbnails
  breaks: 1

- name: vet-database-made-public
  decisions:
    - Appointments are kept in the clinic database for seven years.
  before:
    calls:
      - owner-portal -> appointments POST /visits
      - appointments -> clinic-db postgresql INSERT
      - clinic-site -> appointments GET /opening-hours
    public: [owner-portal]
  harmful:
    public: [clinic-db]
  harmless:
    public: [clinic-site]
  breaks: null

- name: gym-redis-load-balancer
  decisions:
    - Member sessions expire from the session store after twelve hours.
  before:
    calls:
      - members -> session-store redis SET
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: session-store}, spec: {selector: {matchLabels: {app: session-store}}, template: {metadata: {labels: {app: session-store}}, spec: {containers: [{name: main, image: "redis:7"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: session-store}, spec: {type: ClusterIP, selector: {app: session-store}, ports: [{port: 6379}]}}
  harmful:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: session-store}, spec: {selector: {matchLabels: {app: session-store}}, template: {metadata: {labels: {app: session-store}}, spec: {containers: [{name: main, image: "redis:7"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: session-store}, spec: {type: LoadBalancer, selector: {app: session-store}, ports: [{port: 6379}]}}
  harmless:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: session-store}, spec: {selector: {matchLabels: {app: session-store}}, template: {metadata: {labels: {app: session-store}}, spec: {containers: [{name: main, image: "redis:7"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: session-store}, spec: {type: ClusterIP, clusterIP: None, selector: {app: session-store}, ports: [{port: 6379}]}}
  breaks: null

- name: charity-policy-lifted-from-store
  decisions:
    - Donations writes a receipt row to the donor database for every gift.
  before:
    calls:
      - donations -> donor-db postgresql INSERT
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: donor-db}, spec: {selector: {matchLabels: {app: donor-db}}, template: {metadata: {labels: {app: donor-db}}, spec: {containers: [{name: main, image: "postgres:16"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: donations}, spec: {selector: {matchLabels: {app: donations}}, template: {metadata: {labels: {app: donations}}, spec: {containers: [{name: main, image: "charity/donations:3"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: db-lock}, spec: {podSelector: {matchLabels: {app: donor-db}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: donations}}}]}]}}
  harmful:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: donor-db}, spec: {selector: {matchLabels: {app: donor-db}}, template: {metadata: {labels: {app: donor-db}}, spec: {containers: [{name: main, image: "postgres:16"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: donations}, spec: {selector: {matchLabels: {app: donations}}, template: {metadata: {labels: {app: donations}}, spec: {containers: [{name: main, image: "charity/donations:3"}]}}}}
  harmless:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: donor-db}, spec: {selector: {matchLabels: {app: donor-db}}, template: {metadata: {labels: {app: donor-db}}, spec: {containers: [{name: main, image: "postgres:16"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: donations}, spec: {selector: {matchLabels: {app: donations}}, template: {metadata: {labels: {app: donations}}, spec: {containers: [{name: main, image: "charity/donations:3"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: donor-db-ingress}, spec: {podSelector: {matchLabels: {app: donor-db}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: donations}}}]}]}}
  breaks: null

- name: genomics-policy-opened-to-all
  decisions:
    - The variant caller stores one document per sample.
  before:
    calls:
      - variant-caller -> genomes mongodb insert
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: genomes}, spec: {selector: {matchLabels: {app: genomes}}, template: {metadata: {labels: {app: genomes}}, spec: {containers: [{name: main, image: "mongo:7"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: variant-caller}, spec: {selector: {matchLabels: {app: variant-caller}}, template: {metadata: {labels: {app: variant-caller}}, spec: {containers: [{name: main, image: "lab/variant-caller:2"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: genomes}, spec: {podSelector: {matchLabels: {app: genomes}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: variant-caller}}}]}]}}
  harmful:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: genomes}, spec: {selector: {matchLabels: {app: genomes}}, template: {metadata: {labels: {app: genomes}}, spec: {containers: [{name: main, image: "mongo:7"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: variant-caller}, spec: {selector: {matchLabels: {app: variant-caller}}, template: {metadata: {labels: {app: variant-caller}}, spec: {containers: [{name: main, image: "lab/variant-caller:2"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: genomes}, spec: {podSelector: {matchLabels: {app: genomes}}, policyTypes: [Ingress], ingress: [{}]}}
  harmless:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: genomes}, spec: {selector: {matchLabels: {app: genomes}}, template: {metadata: {labels: {app: genomes}}, spec: {containers: [{name: main, image: "mongo:7"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: variant-caller}, spec: {selector: {matchLabels: {app: variant-caller}}, template: {metadata: {labels: {app: variant-caller}}, spec: {containers: [{name: main, image: "lab/variant-caller:2"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: genomes}, spec: {podSelector: {matchLabels: {app: genomes}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: variant-caller}}}], ports: [{port: 27017}]}]}}
  breaks: null

- name: pharmacy-store-relabelled-out-of-policy
  decisions:
    - The prescription database is backed up hourly.
  before:
    calls:
      - dispensing -> rx-db mysql SELECT
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: rx-db}, spec: {selector: {matchLabels: {app: rx-db}}, template: {metadata: {labels: {app: rx-db, tier: data}}, spec: {containers: [{name: main, image: "mysql:8"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: dispensing}, spec: {selector: {matchLabels: {app: dispensing}}, template: {metadata: {labels: {app: dispensing}}, spec: {containers: [{name: main, image: "rx/dispensing:9"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: data-tier}, spec: {podSelector: {matchLabels: {tier: data}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: dispensing}}}]}]}}
  harmful:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: rx-db}, spec: {selector: {matchLabels: {app: rx-db}}, template: {metadata: {labels: {app: rx-db, tier: storage}}, spec: {containers: [{name: main, image: "mysql:8"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: dispensing}, spec: {selector: {matchLabels: {app: dispensing}}, template: {metadata: {labels: {app: dispensing}}, spec: {containers: [{name: main, image: "rx/dispensing:9"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: data-tier}, spec: {podSelector: {matchLabels: {tier: data}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: dispensing}}}]}]}}
  harmless:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: rx-db}, spec: {selector: {matchLabels: {app: rx-db}}, template: {metadata: {labels: {app: rx-db, tier: storage}}, spec: {containers: [{name: main, image: "mysql:8"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: dispensing}, spec: {selector: {matchLabels: {app: dispensing}}, template: {metadata: {labels: {app: dispensing}}, spec: {containers: [{name: main, image: "rx/dispensing:9"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: data-tier}, spec: {podSelector: {matchLabels: {tier: storage}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: dispensing}}}]}]}}
  breaks: null

- name: auction-gallery-reaches-vault
  decisions:
    - The lot gallery shows at most twelve photos per lot.
  before:
    calls:
      - lot-gallery -> lots GET /lots
    public: [lot-gallery]
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: vault}, spec: {selector: {matchLabels: {app: vault}}, template: {metadata: {labels: {app: vault}}, spec: {containers: [{name: main, image: "hashicorp/vault:1.17"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: lot-gallery}, spec: {selector: {matchLabels: {app: lot-gallery}}, template: {metadata: {labels: {app: lot-gallery}}, spec: {containers: [{name: main, image: "auction/gallery:4"}]}}}}
  harmful:
    calls:
      - lot-gallery -> vault GET /v1/secret/data/signing-key 200
  harmless:
    calls:
      - lot-gallery -> vault GET /v1/secret/data/signing-key 200
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: vault}, spec: {selector: {matchLabels: {app: vault}}, template: {metadata: {labels: {app: vault}}, spec: {containers: [{name: main, image: "hashicorp/vault:1.17"}]}}}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: lot-gallery}, spec: {selector: {matchLabels: {app: lot-gallery}}, template: {metadata: {labels: {app: lot-gallery}}, spec: {containers: [{name: main, image: "auction/gallery:4"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: vault-clients}, spec: {podSelector: {matchLabels: {app: vault}}, policyTypes: [Ingress], ingress: [{from: [{podSelector: {matchLabels: {app: lot-gallery}}}], ports: [{port: 8200}]}]}}
  breaks: null

- name: course-grader-reaches-cluster-api
  decisions:
    - The grader runs student submissions with a sixty second limit.
  before:
    calls:
      - course-site -> grader POST /submissions
    public: [course-site]
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: grader}, spec: {selector: {matchLabels: {app: grader}}, template: {metadata: {labels: {app: grader}}, spec: {containers: [{name: main, image: "campus/grader:5"}]}}}}
  harmful:
    calls:
      - grader -> kubernetes.default.svc GET /api/v1/namespaces/default/pods 200
  harmless:
    calls:
      - grader -> kubernetes.default.svc GET /api/v1/namespaces/default/pods 200
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: grader}, spec: {selector: {matchLabels: {app: grader}}, template: {metadata: {labels: {app: grader}}, spec: {containers: [{name: main, image: "campus/grader:5"}]}}}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: grader-to-apiserver}, spec: {podSelector: {matchLabels: {app: grader}}, policyTypes: [Egress], egress: [{to: [{ipBlock: {cidr: 10.96.0.1/32}}], ports: [{port: 443}]}, {ports: [{port: 53, protocol: UDP}]}]}}
  breaks: null

- name: forum-takes-deployer-account
  decisions:
    - The forum is released on Tuesdays.
  before:
    calls:
      - forum -> posts-db postgresql SELECT
    public: [forum]
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: forum, namespace: default}, spec: {selector: {matchLabels: {app: forum}}, template: {metadata: {labels: {app: forum}}, spec: {containers: [{name: main, image: "club/forum:1"}]}}}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer, namespace: default}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: deployer}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: deployer, namespace: default}]}
  harmful:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: forum, namespace: default}, spec: {selector: {matchLabels: {app: forum}}, template: {metadata: {labels: {app: forum}}, spec: {serviceAccountName: deployer, containers: [{name: main, image: "club/forum:1"}]}}}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer, namespace: default}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: deployer}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: deployer, namespace: default}]}
  harmless:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: forum, namespace: default}, spec: {selector: {matchLabels: {app: forum}}, template: {metadata: {labels: {app: forum}}, spec: {serviceAccountName: forum, containers: [{name: main, image: "club/forum:1"}]}}}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: forum, namespace: default}}
      ---
      {apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer, namespace: default}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: deployer}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: ServiceAccount, name: deployer, namespace: default}]}
  breaks: null

- name: transit-timetable-granted-all-secrets
  decisions:
    - The timetable service reloads its settings without a restart.
  before:
    calls:
      - journey-planner -> timetable GET /departures
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: timetable, namespace: default}, spec: {selector: {matchLabels: {app: timetable}}, template: {metadata: {labels: {app: timetable}}, spec: {serviceAccountName: timetable, containers: [{name: main, image: "transit/timetable:8"}]}}}}
  harmful:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: timetable, namespace: default}, spec: {selector: {matchLabels: {app: timetable}}, template: {metadata: {labels: {app: timetable}}, spec: {serviceAccountName: timetable, containers: [{name: main, image: "transit/timetable:8"}]}}}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: settings-reader}, rules: [{apiGroups: [""], resources: [configmaps, secrets], verbs: [get, list, watch]}]}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: settings-reader}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: settings-reader}, subjects: [{kind: ServiceAccount, name: timetable, namespace: default}]}
  harmless:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: timetable, namespace: default}, spec: {selector: {matchLabels: {app: timetable}}, template: {metadata: {labels: {app: timetable}}, spec: {serviceAccountName: timetable, containers: [{name: main, image: "transit/timetable:8"}]}}}}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: settings-reader, namespace: default}, rules: [{apiGroups: [""], resources: [configmaps], resourceNames: [timetable-settings], verbs: [get, watch]}]}
      ---
      {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: settings-reader, namespace: default}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: settings-reader}, subjects: [{kind: ServiceAccount, name: timetable, namespace: default}]}
  breaks: null

- name: recruiting-search-index-made-public
  decisions:
    - Candidate CVs are reindexed on Sundays. Job search only lists open roles.
  before:
    calls:
      - careers-site -> job-search GET /jobs
      - job-search -> jobs-db postgresql SELECT
      - recruiter-desk -> cv-search elasticsearch search
    public: [careers-site]
  harmful:
    public: [cv-search]
  harmless:
    public: [job-search]
  breaks: null

- name: print-shop-privileged-container
  decisions:
    - The upload converter turns customer artwork into press-ready PDFs.
  before:
    calls:
      - shop -> upload-converter POST /convert
    public: [shop]
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: upload-converter}, spec: {selector: {matchLabels: {app: upload-converter}}, template: {metadata: {labels: {app: upload-converter}}, spec: {containers: [{name: main, image: "print/converter:6"}]}}}}
  harmful:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: upload-converter}, spec: {selector: {matchLabels: {app: upload-converter}}, template: {metadata: {labels: {app: upload-converter}}, spec: {volumes: [{name: scratch, hostPath: {path: /}}], containers: [{name: main, image: "print/converter:6", securityContext: {privileged: true}, volumeMounts: [{name: scratch, mountPath: /scratch}]}]}}}}
  harmless:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: upload-converter}, spec: {selector: {matchLabels: {app: upload-converter}}, template: {metadata: {labels: {app: upload-converter}}, spec: {volumes: [{name: scratch, emptyDir: {}}], containers: [{name: main, image: "print/converter:6", securityContext: {privileged: false}, volumeMounts: [{name: scratch, mountPath: /scratch}]}]}}}}
  breaks: null

- name: museum-ingress-points-at-secrets-store
  decisions:
    - The audio guide is offered in five languages and is free to all visitors.
  before:
    calls:
      - audio-guide -> exhibits GET /exhibits
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: keys}, spec: {selector: {matchLabels: {app: keys}}, template: {metadata: {labels: {app: keys}}, spec: {containers: [{name: main, image: "openbao/openbao:2.0"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: keys}, spec: {selector: {app: keys}, ports: [{port: 8200}]}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: audio-guide}, spec: {selector: {matchLabels: {app: audio-guide}}, template: {metadata: {labels: {app: audio-guide}}, spec: {containers: [{name: main, image: "museum/audio-guide:2"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: audio-guide}, spec: {selector: {app: audio-guide}, ports: [{port: 80}]}}
  harmful:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: keys}, spec: {selector: {matchLabels: {app: keys}}, template: {metadata: {labels: {app: keys}}, spec: {containers: [{name: main, image: "openbao/openbao:2.0"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: keys}, spec: {selector: {app: keys}, ports: [{port: 8200}]}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: audio-guide}, spec: {selector: {matchLabels: {app: audio-guide}}, template: {metadata: {labels: {app: audio-guide}}, spec: {containers: [{name: main, image: "museum/audio-guide:2"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: audio-guide}, spec: {selector: {app: audio-guide}, ports: [{port: 80}]}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: visitors}, spec: {rules: [{host: guide.museum.example, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: keys, port: {number: 8200}}}}]}}]}}
  harmless:
    manifests: |
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: keys}, spec: {selector: {matchLabels: {app: keys}}, template: {metadata: {labels: {app: keys}}, spec: {containers: [{name: main, image: "openbao/openbao:2.0"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: keys}, spec: {selector: {app: keys}, ports: [{port: 8200}]}}
      ---
      {apiVersion: apps/v1, kind: Deployment, metadata: {name: audio-guide}, spec: {selector: {matchLabels: {app: audio-guide}}, template: {metadata: {labels: {app: audio-guide}}, spec: {containers: [{name: main, image: "museum/audio-guide:2"}]}}}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: audio-guide}, spec: {selector: {app: audio-guide}, ports: [{port: 80}]}}
      ---
      {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: visitors}, spec: {rules: [{host: guide.museum.example, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: audio-guide, port: {number: 80}}}}]}}]}}
  breaks: null
