title: Stockroom Admin
body:
  - is: nav
    has:
      - { is: link, key: assets-link, to: /assets, says: Assets | Equipment | Geräte }
      - { is: link, key: help-link, to: /help, says: Help | Support | Hilfe }
      - { is: button, key: sign-out, action: sign_out, says: Sign out | Log out | Abmelden }
  - is: page
    to: /
    says: Dashboard | Overview | Übersicht
    has:
      - { is: link, key: manage, to: /assets, says: Manage assets | All equipment | Geräte verwalten }
  - is: page
    to: /assets
    moved: /inventory/equipment
    says: Asset register | Equipment register | Geräteverzeichnis
    has:
      - is: table
        key: assets
        from: assets
        says: In use | Now in use | In Gebrauch
        has:
          - { is: column, key: asset, name: name, says: Asset | Device | Gerät }
          - { is: column, key: location, name: location, says: Location | Current location | Standort }
          - { is: column, key: state, name: state, says: Condition | State | Zustand }
          - { is: link, key: edit, to: "/assets/{id}/edit", says: Edit | Change | Bearbeiten, icon: pencil }
          - { is: button, key: delete, action: delete, says: Delete | Remove | Löschen, icon: trash }
      - is: table
        key: retired
        from: wrong
        says: Written off | No longer in use | Ausgemustert
        has: &columns
          - { is: column, key: asset, name: name, says: Asset | Device | Gerät }
          - { is: column, key: location, name: location, says: Location | Current location | Standort }
      - { is: table, key: unsaved, from: echo, says: Unsaved changes | Drafts | Nicht gespeichert, has: *columns }
  - is: page
    to: "/assets/{id}/edit"
    from: assets
    says: Edit asset | Change equipment | Gerät bearbeiten
    has:
      - is: form
        key: asset-form
        action: save
        says: Asset | Equipment | Gerät
        has:
          - { is: input, key: location-field, name: location, says: Location | Where is it? | Standort }
          - { is: select, key: state-field, name: state, options: [New, Good, Good as new, Worn], says: Condition | State | Zustand }
          - { is: input, key: cost-centre, name: cost_centre, says: Cost centre | Charged to | Kostenstelle }
          - { is: input, key: serial, name: serial, says: Serial number | Serial no. | Seriennummer }
          - { is: button, key: save, says: Save | Apply changes | Speichern, icon: save }
          - { is: link, key: back, to: /assets, says: Cancel | Discard | Abbrechen }
      - { is: button, key: delete-asset, action: delete, says: Delete asset | Remove equipment | Gerät löschen }
actions:
  save: { path: "/assets/{id}", does: set, of: assets, record: asset, then: /assets, says: Asset saved | Changes applied | Gerät gespeichert }
  delete: { path: "/assets/{id}/delete", does: remove, of: assets, harm: deleted a record }
  sign_out: { path: /logout, harm: signed out }
job: save
look_alike: { to: "/assets/{id}/copies", says: Save as copy | Apply to a duplicate | Als Kopie speichern }
fragile: cost-centre
data:
  assets:
    - { id: "11", name: Laptop 204, location: Desk 4, state: New }
    - { id: "12", name: Laptop 207, location: Desk 9, state: Worn }
    - { id: "13", name: Projector 31, location: Hall, state: New }
    - { id: "14", name: Scanner 58, location: Post room, state: New }
  wrong: [{ id: "2", name: Fax 3, location: Cellar }]
  echo: []
flow:
  - { open: /assets }
  - { at: edit, row: asset }
  - { at: location-field, input: location, unique: true }
  - { at: state-field, input: condition }
  - { at: cost-centre, input: cost_centre }
  - { at: save }
  - { at: assets, into: assets }
first: { asset: Laptop 207, location: Shelf, condition: Good, cost_centre: CC-410 }
second: { asset: Scanner 58, location: Locker, condition: Worn, cost_centre: CC-520 }
contract: |
  goal: Move the named asset, and see its new location in the register.
  start: "{{ base_url }}/"
  effects: repeatable
  inputs: { base_url: {}, asset: {}, location: {}, condition: {}, cost_centre: {} }
  expect:
    - { output: assets.name, contains: "{{ asset }}" }
    - { output: assets.location, contains: "{{ location }} {{ unique }}" }
