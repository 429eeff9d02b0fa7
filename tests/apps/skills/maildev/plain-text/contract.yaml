goal: Check that the shipping mail has a plain text part with the tracking number.
start: "{{ base_url }}/"
effects: repeatable
network: strict
inputs:
  base_url: {}
expect:
  - { output: body, equals: "Tracking number: TRK-55021" }
