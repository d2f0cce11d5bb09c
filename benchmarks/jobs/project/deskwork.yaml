models:
  default: {base_url: "${{ env.OPENAI_BASE_URL }}", name: mock, api_key_env: OPENAI_API_KEY}
limits:
  concurrency: 50
