repo:
  namespace: upsweep
  api: v2.0
