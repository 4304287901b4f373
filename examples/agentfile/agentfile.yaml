# From this folder: stepwell run "How many customers are in Oslo?"
schema_version: "1.1"

agents:
  operations:
    metadata:
      role: operations assistant
      goal: Answer questions and send alerts with the tools
    runtime:
      provider: local
    tools:
      - name: customers
        source: ./tools/customers.py
      - name: stock
        source: mcp://stock
    triggers:
      - type: webhook
        endpoint: /ask

governance:
  max_budget_per_run: 0.25
  human_approval:
    actions: [send_notification]

environments:
  prod:
    agents:
      operations:
        runtime:
          provider: anthropic
          model: claude-sonnet-4-6
