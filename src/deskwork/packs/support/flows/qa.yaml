input_schema:
  type: object
  properties:
    message: {type: string, pattern: '\S', maxLength: 8000, description: What the customer wrote.}
    reply: {type: string, pattern: '\S', maxLength: 8000, description: What they were told.}
    facts: {type: string, default: "", description: "What was true of the case, such as the amount refunded."}
  required: [message, reply]
assignee: support-leads
budget: {calls: 4}
steps:
  rules: {tool: read_rules}
  policy:
    tool: read_file
    input: {path: policy.md}
  marks:
    agent: inspector
    input: {message: "${{ input.message }}", reply: "${{ input.reply }}"}
  score:
    tool: score_reply
    input:
      reply: ${{ input.reply }}
      known: ["${{ input.facts }}", "${{ input.message }}", "${{ steps.policy }}"]
      marks: ${{ steps.marks }}
      scoring: ${{ steps.rules.scoring }}
      forbidden: ${{ steps.rules.forbidden }}
output: ${{ steps.score }}
