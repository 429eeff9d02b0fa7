# Watches the bundled shop, as `skillwatch demo --shop-only --port 7701` serves it.
monitors:
  - name: cart
    skill: shop/add-to-cart
    every: 2s
    owner: { email: owner@example.com }
    inputs: { base_url: "http://127.0.0.1:7701" }
