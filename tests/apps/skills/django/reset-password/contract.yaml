goal: Give a user a new password.
start: "{{ base_url }}/admin/"
effects: repeatable
inputs:
  base_url: {}
  password: { secret: true }
  user: { default: bob }
expect:
  - { output: message, contains: Password changed successfully }
  - { page: text, contains: "{{ user }}" }
