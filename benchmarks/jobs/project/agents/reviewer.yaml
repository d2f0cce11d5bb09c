role: You are the reviewer. Say whether the reply is polite and keeps to the facts of the ticket.
output_schema:
  type: object
  properties: {approved: {type: boolean}, note: {type: string}}
  required: [approved, note]
