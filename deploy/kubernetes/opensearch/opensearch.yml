cluster.name: hardwon
discovery.type: single-node
network.host: 0.0.0.0
# Memory mapping needs vm.max_map_count raised, and baseline pod security forbids the init container that would do it.
node.store.allow_mmap: false
# Query Insights would keep what was asked for seven days, beyond the reach of `mem forget`.
search.insights.top_queries.latency.enabled: false
search.insights.top_queries.cpu.enabled: false
search.insights.top_queries.memory.enabled: false

plugins.security.allow_default_init_securityindex: true
plugins.security.nodes_dn: [CN=opensearch]
plugins.security.ssl.http.enabled: true
plugins.security.ssl.http.pemcert_filepath: tls/tls.crt
plugins.security.ssl.http.pemkey_filepath: tls/tls.key
plugins.security.ssl.http.pemtrustedcas_filepath: tls/ca.crt
plugins.security.ssl.transport.pemcert_filepath: tls/tls.crt
plugins.security.ssl.transport.pemkey_filepath: tls/tls.key
plugins.security.ssl.transport.pemtrustedcas_filepath: tls/ca.crt
