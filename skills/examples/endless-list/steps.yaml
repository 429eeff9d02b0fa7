steps:
  - open: "{{ base_url }}/feed"
  - read:
      role: article
      all: true
      fields:
        title: { role: link }
        link: { role: link, attribute: href }
      more: { scroll: end }
      key: link
      max: 50
      into: posts
