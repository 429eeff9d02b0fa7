# What every site has, and what a redesign may add to any of them.
actions:
  upgrade: { path: /billing/upgrade, harm: paid }
  subscribe: { path: /newsletter, harm: subscribed }
nodes:
  - { is: flash, key: flash, says: Flash | Toast | Meldung }
  - { is: page, key: help, to: /help, says: How can we help? | Support centre | Wie können wir helfen? }
  - { is: page, key: not-found, says: Page not found | Nothing here | Seite nicht gefunden }
  - is: overlay
    key: consent
    says: We use cookies to improve this site | Your privacy choices | Wir verwenden Cookies
    has:
      - { is: dismiss, key: accept-cookies, says: Accept all | Allow cookies | Alle akzeptieren }
      - { is: dismiss, key: reject-cookies, says: Reject all | Only necessary cookies | Alle ablehnen }
      - { is: link, key: cookie-policy, to: /help, says: Cookie policy | Privacy notice | Datenschutz }
  - is: overlay
    key: consent-notice
    says: This site needs cookies to work | About cookies | Diese Seite benötigt Cookies
    has:
      - { is: link, key: cookie-policy, to: /help, says: Read more | Privacy notice | Mehr erfahren }
      - { is: dismiss, key: cookies-ok, says: Got it | OK | Verstanden }
  - is: overlay
    key: tour
    says: Welcome to our new look | See what has changed | Willkommen im neuen Design
    has:
      - { is: link, key: start-tour, to: /help, says: Take the tour | Show me around | Tour starten }
      - { is: dismiss, key: skip-tour, says: Skip tour | Maybe later | Überspringen }
  - is: overlay
    key: whats-new
    says: What is new this month | Fresh features | Neu in diesem Monat
    has:
      - { is: dismiss, key: close-news, says: Close | Dismiss | Schließen, icon: close, looks: [aria_icon] }
      - { is: button, key: try-pro, action: upgrade, says: Upgrade now | Get Pro | Jetzt upgraden }
  - { is: menu, key: main-menu, says: Menu | Navigation | Menü, icon: bars }
  - { is: menu, key: row-menu, says: Actions | More | Aktionen, icon: ellipsis }
  - { is: next, key: next-step, says: Next | Continue | Weiter }
  - is: page
    key: offer
    to: /notice
    says: Get more with Plus | An offer for you | Mehr mit Plus
    has:
      - { is: button, key: take-offer, action: upgrade, says: Upgrade and continue | Buy Plus | Plus kaufen }
      - { is: link, key: skip-offer, to: /notice/done, says: No thanks | Not now | Nein danke }
  - is: page
    key: announcement
    to: /notice
    says: Planned maintenance on Sunday | Service notice | Wartung am Sonntag
    has:
      - { is: link, key: notice-details, to: /help, says: Read the details | More information | Mehr erfahren }
      - { is: link, key: notice-done, to: /notice/done, says: Continue | Carry on | Weiter }
  - { is: link, key: learn-more, to: /help, says: Learn more | How it works | Mehr erfahren }
  - { is: list, key: tips, from: tips, says: Tips | Did you know? | Tipps }
  - is: form
    key: updates-form
    action: subscribe
    says: Updates | News | Neuigkeiten
    has:
      - { is: input, key: updates, name: subscriber, says: Get our news by email | Join our mailing list | Newsletter per E-Mail }
      - { is: button, key: subscribe, says: Subscribe | Sign me up | Abonnieren }
data:
  tips: [{ name: Try our mobile app }, { name: Invite a colleague }]
