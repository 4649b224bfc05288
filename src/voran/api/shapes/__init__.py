"""What requests and responses hold. The OpenAPI document is made from these."""
