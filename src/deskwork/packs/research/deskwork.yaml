hosts: ["*"]   # any public site. Name a host on this machine or a private network to allow it too.
folders: {library: read}
# Needed for a question that comes without `sources`. The others are brave, bocha and searxng.
# search: {provider: tavily, api_key_env: TAVILY_API_KEY}
