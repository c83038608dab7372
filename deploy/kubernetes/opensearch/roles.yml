_meta: {type: roles, config_version: 2}
hardwon:
  cluster_permissions: [cluster_composite_ops, "cluster:monitor/main"]
  index_permissions:
    - index_patterns: ["hardwon*"]
      allowed_actions: [indices_all]
