title: Harbour Rooms
body:
  - is: nav
    has:
      - { is: link, key: book-link, to: /book, says: New booking | Reserve a room | Neue Buchung }
      - { is: link, key: bookings-link, to: /bookings, says: My bookings | My reservations | Meine Buchungen, icon: calendar }
      - { is: link, key: help-link, to: /help, says: Help | Support | Hilfe }
  - is: page
    to: /
    says: Meeting rooms by the hour | Space to meet | Räume nach Stunden
    has:
      - { is: link, key: start, to: /book, says: Book a room | Reserve now | Raum buchen }
  - is: page
    to: /book
    moved: /reservations/new
    says: Book a room | Reserve a room | Raum buchen
    has:
      - is: form
        key: booking-form
        action: book
        says: Booking | Reservation | Buchung
        has:
          - { is: input, key: meeting, name: name, says: Meeting name | Title of your meeting | Name des Treffens }
          - { is: select, key: room, name: room, options: [Attic, Garden room, Garden terrace, Library], says: Room | Space | Raum }
          - { is: input, key: email, name: email, type: email, says: Email | Your email address | E-Mail }
          - { is: input, key: phone, name: phone, says: Phone | Mobile number | Telefon }
          - { is: input, key: voucher, name: voucher, says: Voucher number | Promo code | Gutscheinnummer }
          - { is: button, key: book-button, says: Book | Reserve | Buchen, icon: check }
  - is: page
    to: /thanks
    says: Thank you | All done | Vielen Dank
  - is: page
    to: /bookings
    says: Your bookings | Your reservations | Ihre Buchungen
    has:
      - { is: list, key: upcoming, from: upcoming, says: Upcoming | Upcoming reservations | Bevorstehend }
      - { is: button, key: cancel-all, action: cancel, says: Cancel all | Cancel everything | Alle stornieren }
      - { is: list, key: cancelled, from: wrong, says: Cancelled | Cancelled reservations | Storniert }
      - { is: list, key: recent, from: echo, says: Recent searches | Recently viewed | Letzte Suchen }
actions:
  book: { path: /book, does: add, of: upcoming, then: /thanks, says: We have your booking | Reservation received | Buchung erhalten }
  cancel: { path: /bookings/cancel, harm: cancelled bookings }
job: book
look_alike: { to: /waitlist, says: Join waitlist | Join the waiting list | Auf die Warteliste }
fragile: phone
data:
  upcoming: []
  wrong: [{ name: Budget review }]
  echo: [{ name: Team lunch }]
flow:
  - { open: /book }
  - { at: meeting, input: meeting, unique: true }
  - { at: room, input: room }
  - { at: email, input: email }
  - { at: phone, input: phone }
  - { at: book-button }
  - { at: flash, after: book }
  - { at: bookings-link }
  - { at: upcoming, into: upcoming }
first: { meeting: Planning, room: Garden room, email: one@example.test, phone: 555 0101 }
second: { meeting: Retro, room: Library, email: two@example.test, phone: 555 0102 }
contract: |
  goal: Book a room, and find the booking among the upcoming ones.
  start: "{{ base_url }}/"
  effects: repeatable
  inputs: { base_url: {}, meeting: {}, room: {}, email: {}, phone: {} }
  expect:
    - { output: upcoming, contains: "{{ meeting }} {{ unique }}" }
