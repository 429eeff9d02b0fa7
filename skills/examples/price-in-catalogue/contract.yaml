extends: examples/price
start: "{{ base_url }}/catalogue"
