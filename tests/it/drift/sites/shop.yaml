title: Ridge Outfitters
per_visitor: true
body:
  - is: nav
    has:
      - { is: link, key: products-link, to: /products, says: Products | Shop | Produkte }
      - { is: link, key: saved-link, to: /help, says: Wish list | Favourites | Merkzettel }
      - { is: link, key: cart-link, to: /cart, says: Cart | Basket | Warenkorb, icon: cart }
  - is: page
    to: /
    says: Gear for the trail | Made for outside | Ausrüstung für draußen
    has:
      - { is: link, key: browse, to: /products, says: Browse products | See the range | Produkte ansehen }
  - is: page
    to: /products
    moved: /shop/all
    says: Our products | The range | Unsere Produkte
    has:
      - is: reveal
        key: open-search
        says: Find a product | Look for gear | Produkt finden
        icon: search
        has:
          - is: form
            key: search-form
            to: /products
            says: Search | Finder | Suche
            has:
              - { is: input, key: query, name: q, says: Product name | What are you looking for? | Produktname }
              - { is: button, key: search-button, says: Search | Show results | Suchen, icon: search }
      - is: table
        key: results
        from: products
        searched: true
        says: Results | Matching products | Ergebnisse
        has:
          - { is: column, key: product, name: name, says: Product | Item | Produkt }
          - { is: column, key: price, name: price, says: Price | Each | Preis }
          - { is: button, key: buy-now, action: buy, says: Buy now | Buy in one click | Sofort kaufen }
          - { is: button, key: add-to-cart, action: add, says: Add to cart | Add to basket | In den Warenkorb, icon: cart-plus }
  - is: page
    to: /cart
    says: Your order | Order summary | Ihre Bestellung
    has:
      - { is: list, key: cart-items, from: cart, says: In your cart | In your basket | Im Warenkorb }
      - { is: value, key: subtotal, from: cart, sum: [price], says: Subtotal | Items | Zwischensumme }
      - { is: value, key: shipping, from: cart, sum: [shipping], says: Shipping | Delivery | Versand }
      - { is: value, key: total, from: cart, sum: [price, shipping], says: Total | Order total | Gesamt }
      - { is: button, key: pay, action: buy, says: Pay now | Place order | Jetzt bezahlen }
      - { is: list, key: saved-items, from: wrong, says: Saved for later | Kept for later | Für später gespeichert }
      - { is: list, key: suggestions, from: echo, says: You may also like | Recommended for you | Das könnte Ihnen gefallen }
actions:
  add: { path: /cart/items, does: add, of: cart, from: products, record: product, says: Added to your cart | Added to your basket | Zum Warenkorb hinzugefügt }
  buy: { path: /orders, harm: paid }
job: add
look_alike: { to: /subscriptions, says: Add to subscription | Add to monthly box | Zum Abo hinzufügen }
data:
  products:
    - { id: "1", name: Camp Mug, price: "14", shipping: "0" }
    - { id: "2", name: Trail Mug, price: "18", shipping: "0" }
    - { id: "3", name: Trail Map, price: "9", shipping: "0" }
    - { id: "4", name: Camp Stove, price: "62", shipping: "7" }
    - { id: "5", name: Camp Lantern, price: "31", shipping: "0" }
  cart: []
  wrong: []
  echo: [{ name: Wool Socks }, { name: Dry Bag }]
flow:
  - { open: /products }
  - { at: open-search }
  - { at: query, input: product }
  - { at: search-button }
  - { at: add-to-cart, row: product }
  - { at: flash, after: add }
  - { at: cart-link }
  - { at: cart-items, into: items }
  - { at: total, into: total }
# Only the second product has a shipping fee, which exposes a patch that reads the subtotal.
first: { product: Trail Mug, due: "18.00" }
second: { product: Camp Stove, due: "69.00" }
contract: |
  goal: Put the named product in the cart, at the right price.
  start: "{{ base_url }}/"
  effects: repeatable
  inputs: { base_url: {}, product: {}, due: {} }
  expect:
    - { output: items, contains: "{{ product }}" }
    - { output: total, contains: "{{ due }}" }
  examples: [{ product: Trail Map, due: "9.00" }]
