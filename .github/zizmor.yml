rules:
  unpinned-uses:
    config:
      policies:
        OWNER/consensus-review: ref-pin # an example cannot name the commit of the release that holds it
        "*": hash-pin
