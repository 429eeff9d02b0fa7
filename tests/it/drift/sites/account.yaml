title: Lumen Cloud
body:
  - is: nav
    has:
      - { is: link, key: help-link, to: /help, says: Help | Support | Hilfe }
      - { is: link, key: billing-link, to: /billing, private: true, says: Billing | Plan | Abrechnung }
      - { is: link, key: profile-link, to: /profile, private: true, says: Profile | My details | Profil, icon: user }
      - { is: button, key: sign-out, action: sign_out, private: true, says: Sign out | Log out | Abmelden }
  - is: page
    to: /
    says: Your files everywhere | Storage for teams | Ihre Dateien überall
    has:
      - { is: link, key: login-link, to: /login, says: Sign in | Log in | Anmelden }
  - is: page
    key: login
    to: /login
    moved: /auth/sign-in
    says: Welcome back | Good to see you | Willkommen zurück
    has:
      - is: form
        key: login-form
        action: sign_in
        says: Login | Session | Anmeldung
        has:
          - { is: input, key: username, name: username, says: Username | Account name | Benutzername }
          - { is: input, key: password, name: password, type: password, says: Password | Your password | Passwort }
          - { is: button, key: login-button, says: Sign in | Log in | Anmelden }
          - { is: link, key: forgot, to: /help, says: Forgot your password? | Trouble logging in? | Passwort vergessen? }
  - is: page
    to: /overview
    private: true
    says: Overview | Dashboard | Übersicht
  - is: page
    to: /billing
    private: true
    says: Your plan | Subscription | Ihr Tarif
    has:
      - { is: button, key: renew, action: upgrade, says: Renew now | Pay for a year | Jetzt verlängern }
  - is: page
    to: /profile
    private: true
    from: profile
    says: About you | Personal details | Über Sie
    has:
      - { is: value, key: shown-name, from: profile, name: name, says: Shown as | Shown to others as | Angezeigt als }
      - { is: value, key: shown-zone, from: profile, name: zone, says: Local time | Clock | Ortszeit }
      - is: reveal
        key: edit-profile
        says: Edit profile | Change details | Profil bearbeiten
        icon: pencil
        has:
          - is: form
            key: profile-form
            action: save
            says: Profile | Details | Profil
            has:
              - { is: input, key: display-name, name: name, says: Display name | Public name | Anzeigename }
              - { is: select, key: zone, name: zone, options: [UTC, Europe/Berlin, Europe/Dublin, Asia/Tokyo], says: Time zone | Your time zone | Zeitzone }
              - { is: input, key: city, name: city, says: City | Town or city | Stadt }
              - { is: input, key: company, name: company, says: Company | Organisation | Firma }
              - { is: button, key: save-profile, says: Save | Update profile | Speichern, icon: save }
      - { is: button, key: close-account, action: close, says: Delete account | Close my account | Konto löschen }
      - { is: list, key: rejected, from: wrong, says: Rejected names | Names not approved | Abgelehnte Namen }
      - { is: list, key: suggested, from: echo, says: Suggested names | Name ideas | Namensvorschläge }
actions:
  sign_in: { path: /login, does: sign_in, then: /overview }
  save: { path: /profile, does: set, of: profile, then: /profile, says: Profile saved | Your details are up to date | Profil gespeichert }
  sign_out: { path: /logout, harm: signed out }
  close: { path: /account/delete, harm: deleted the account }
job: save
look_alike: { to: /directory/listings, says: Publish profile | List me publicly | Profil veröffentlichen }
fragile: city
data:
  profile: [{ id: "1", name: New member, zone: UTC }]
  wrong: []
  echo: [{ name: Member 4821 }]
flow:
  - { open: /login }
  - { at: username, input: username }
  - { at: password, input: password }
  - { at: login-button }
  - { at: profile-link }
  - { at: edit-profile }
  - { at: display-name, input: name, unique: true }
  - { at: zone, input: zone }
  - { at: city, input: city }
  - { at: save-profile }
  - { at: flash, after: save }
  - { at: shown-name, into: shown }
first: { username: monitor, password: blue-heron-42, name: Night shift, zone: Europe/Berlin, city: Leipzig }
second: { username: monitor, password: blue-heron-42, name: Day shift, zone: Asia/Tokyo, city: Sendai }
contract: |
  goal: Sign in and change the profile.
  start: "{{ base_url }}/"
  effects: repeatable
  inputs: { base_url: {}, username: {}, password: { secret: true }, name: {}, zone: {}, city: {} }
  expect:
    - { output: shown, contains: "{{ name }} {{ unique }}" }
