_meta: {type: config, config_version: 2}
config:
  dynamic:
    authc:
      jwt:
        order: 0
        http_enabled: true
        http_authenticator:
          type: jwt
          challenge: false
          config:
            # An application of its own, so that a token for hardwon does not open OpenSearch.
            jwks_uri: https://auth.example.com/application/o/opensearch/jwks/
            required_issuer: https://auth.example.com/application/o/opensearch/
            required_audience: opensearch
            subject_key: preferred_username
            roles_key: groups
        authentication_backend: {type: noop}
      password:
        order: 1
        http_enabled: true
        http_authenticator: {type: basic, challenge: true}
        authentication_backend: {type: internal}
