goal: List next Saturday's flights to the given city.
start: "{{ base_url }}/"
effects: repeatable
inputs:
  base_url: {}
  city: { default: Lisbon }
  day: { default: "{{ today | next_weekday('saturday') }}" }
expect:
  - { output: flights, count: { min: 1 } }
  - output: flights
    schema: { items: { properties: { number: { type: string }, price: { type: [number, "null"] } } } }
outcomes:
  no_flights: [{ page: text, contains: No flights }]
