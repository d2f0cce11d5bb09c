models:
  default:
    # Runs on this machine, with no account. It is small: for real work, use a larger model as below.
    local: HuggingFaceTB/SmolLM2-1.7B-Instruct
  # default:
  #   base_url: https://api.deepseek.com
  #   name: deepseek-chat
  #   api_key_env: DEEPSEEK_API_KEY
  #   price: {input: 0.27, output: 1.10}
limits:
  concurrency: 10
  send_backs: 3
  tool_rounds: 5
hosts: ["*"]   # any public site. Name a host on this machine or a private network to allow it too.
folders: {library: read}
# Needed for a question that comes without `sources`. The others are brave, bocha and searxng.
# search: {provider: tavily, api_key_env: TAVILY_API_KEY}
