"""A bookshop moves to CSS modules, so every class gains a hash. The list price still stands beside the real one."""
EXPECT = "healed"
CONTRACT = """
start: "{{ base_url }}/"
effects: repeatable
inputs: { base_url: {}, title: { default: Middlemarch } }
expect: [{ output: price, min: 1, max: 60 }, { page: title, contains: "{{ title }}" }]
"""
STEPS = """
steps:
  - open: "{{ base_url }}/"
  - click: { role: link, name: "{{ title }}" }
  - read: { css: .buy-box .price, as: number, into: price }
"""
REFERENCE = STEPS.replace(".buy-box .price", '"[class^=BuyBox_price]"')
OUTPUTS = {"price": 8.99}
BOOKS = {"/b/1": ("Persuasion", 6.49), "/b/2": ("Middlemarch", 8.99), "/b/3": ("Kidnapped", 5.25)}


def page(r):
    def cls(name):
        return f"BuyBox_{name.replace('-', '')}__x7Kq2" if r.new else name

    header = "<header><a href=/>Dog-Ear Books</a> <span>Free delivery over £25.00</span></header>"
    if r.path in BOOKS:
        title, price = BOOKS[r.path]
        return f"""<!doctype html><html lang=en><title>{title} | Dog-Ear Books</title>{header}
        <main><h1>{title}</h1><p>Paperback, in stock</p><div class={cls('buy-box')}>
          <del class={cls('list-price')}>£{price + 3:.2f}</del> <strong class={cls('price')}>£{price:.2f}</strong>
          <button class={cls('add')}>Add to basket</button></div></main>"""
    links = "".join(f"<li><a href={path}>{book[0]}</a>" for path, book in BOOKS.items())
    return f"<!doctype html><html lang=en><title>Dog-Ear Books</title>{header}<main><h1>Classics</h1><ul>{links}</ul></main>"
