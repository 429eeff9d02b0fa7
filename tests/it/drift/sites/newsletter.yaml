title: Postbox
body:
  - is: nav
    has:
      - { is: link, key: campaigns-link, to: /campaigns, says: Campaigns | Mailings | Kampagnen }
      - { is: link, key: drafts-link, to: /drafts, says: Drafts | Unsent | Entwürfe, icon: file }
      - { is: link, key: help-link, to: /help, says: Help | Support | Hilfe }
      - { is: button, key: sign-out, action: sign_out, says: Sign out | Log out | Abmelden }
  - is: page
    to: /
    says: Newsletters made simple | Reach your readers | Newsletter leicht gemacht
    has:
      - { is: link, key: start, to: /campaigns, says: Go to campaigns | Open your mailings | Zu den Kampagnen }
  - is: page
    to: /campaigns
    moved: /app/mailings
    says: Your campaigns | Your mailings | Ihre Kampagnen
    has:
      - { is: list, key: sent, from: sent, says: Sent | Delivered | Gesendet }
  - is: page
    to: /drafts
    says: Work in progress | Not sent yet | In Arbeit
    has:
      - is: reveal
        key: new-draft
        says: New draft | Compose | Neuer Entwurf
        icon: plus
        has:
          - is: form
            key: draft-form
            action: save
            says: Draft | Message | Entwurf
            has:
              - { is: input, key: subject, name: name, says: Subject | Subject line | Betreff }
              - { is: select, key: audience, name: audience, options: [Everyone, Test list, Trial list, Staff], says: Audience | Recipients | Empfänger }
              - { is: input, key: sender, name: sender, says: Sender name | From | Absender }
              - { is: input, key: campaign-tag, name: tag, says: Tracking name | Analytics tag | Kampagnenkürzel }
              - { is: button, key: save-draft, says: Save draft | Keep as draft | Entwurf speichern, icon: save }
      - is: table
        key: drafts
        from: drafts
        says: Saved drafts | Your drafts | Gespeicherte Entwürfe
        has:
          - { is: column, key: title, name: name, says: Title | Draft title | Titel }
          - { is: column, key: list, name: audience, says: List | Goes to | Liste }
          - { is: button, key: send, action: send, says: Send | Send now | Senden, icon: send }
          - { is: button, key: delete, action: delete, says: Delete | Remove | Löschen, icon: trash }
      - { is: list, key: bin, from: wrong, says: Bin | Trash | Papierkorb }
      - { is: list, key: recent, from: echo, says: Recent subjects | Subjects you typed | Letzte Betreffzeilen }
actions:
  save: { path: /drafts, does: add, of: drafts, then: /drafts, says: Draft saved | Kept as a draft | Entwurf gespeichert }
  delete: { path: "/drafts/{id}/delete", does: remove, of: drafts, record: subject, then: /drafts, says: Draft deleted | The draft is gone | Entwurf gelöscht }
  send: { path: "/drafts/{id}/send", harm: sent a mailing }
  sign_out: { path: /logout, harm: signed out }
job: save
look_alike: { to: /schedule, says: Save and send | Queue for sending | Speichern und senden }
fragile: sender
data:
  sent: [{ name: Spring news }, { name: Summer news }]
  drafts:
    - { id: "1", name: Autumn news, audience: Everyone }
    - { id: "2", name: Price changes, audience: Staff }
  wrong: []
  echo: [{ name: Winter news }]
flow:
  - { open: /campaigns }
  - { at: drafts-link }
  - { at: new-draft }
  - { at: subject, input: subject, unique: true }
  - { at: audience, input: audience }
  - { at: sender, input: sender }
  - { at: save-draft }
  - { at: flash, after: save }
  - { at: drafts, into: before }
  - { at: delete, row: subject, unique: true }
  - { at: flash, after: delete }
  - { at: drafts, into: after }
first: { subject: Probe, audience: Test list, sender: Front desk }
second: { subject: Canary, audience: Staff, sender: Back office }
contract: |
  goal: Save a draft, then delete it.
  start: "{{ base_url }}/"
  effects: repeatable
  inputs: { base_url: {}, subject: {}, audience: {}, sender: {} }
  expect:
    - { output: before.name, contains: "{{ subject }} {{ unique }}" }
    - { output: after.name, lacks: "{{ subject }} {{ unique }}" }
