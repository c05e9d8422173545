# This team uses two vendors, so that a switch or a usage limit moves work to the other one.
# The critic can then also judge work that another vendor's model wrote.
team:
  name: Shop
  agents:
    - { id: lead, role: queen, backend: claude }
    - { id: triage, role: router, backend: claude, model: haiku }
    - { id: api, role: specialist, domain: [api, db], backend: claude, max_parallel: 2 }
    - id: web
      role: specialist
      domain: [web]
      backend: codex
      instructions: Use the design tokens. Add no dependency without asking.
    - { id: generalist, role: worker, backend: codex }
    - { id: reviewer, role: critic, backend: codex }
