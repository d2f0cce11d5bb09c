hosts: ["*"]   # any public site. Name a host on this machine or a private network to allow it too.
folders: {library: read}
