repo:
  namespace: trispike
  api: v2.2
