steps:
  - open: "{{ base_url }}/catalogue"
  - read: { role: cell, nth: 1, within: { role: row, has_text: "{{ product }}" }, into: name }
  - read: { role: cell, nth: 2, within: { role: row, has_text: "{{ product }}" }, as: number, into: price }
