"""Forms made from JSON Schemas, and what people type into them."""
