steps:
  ticket: {agent: analyst, input: "${{ input }}"}
  reply: {agent: writer, input: "${{ steps.ticket }}"}
  verdict: {agent: reviewer, input: "${{ steps.reply }}"}
