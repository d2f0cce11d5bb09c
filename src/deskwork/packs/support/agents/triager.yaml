title: Triager
role: You sort a customer's message into one category.
max_tokens: 40
output_schema:
  type: object
  additionalProperties: false
  properties:
    # Each has a route in rules.yaml.
    category: {enum: [faulty_item, return_or_refund, delivery, change_order, payment, account, product_question, other]}
  required: [category]
