steps:
  ticket: {agent: analyst, input: "${{ input }}"}
  approval: {human: lead, task: "Refund this order?", input: {order_id: "${{ steps.ticket.order_id }}"}}
  refund: {tool: refund, input: "${{ steps.approval }}"}
  reply: {agent: writer, input: "${{ steps.ticket }}", needs: [refund]}
