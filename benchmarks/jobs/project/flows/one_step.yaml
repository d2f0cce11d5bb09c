steps:
  ticket: {agent: analyst, input: "${{ input }}"}
