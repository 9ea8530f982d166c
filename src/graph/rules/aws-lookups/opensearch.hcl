# A domain that is being created has no endpoint yet.
lookup "aws_opensearch_domain" {
  import_id  = planned.domain_name
  ready      = found.endpoint != null && found.endpoint != ""
  offer_only = true
}

lookup "aws_elasticsearch_domain" {
  import_id  = planned.domain_name
  ready      = found.endpoint != null && found.endpoint != ""
  offer_only = true
}

# These change the configuration of their domain.
lookup "aws_opensearch_domain_policy" {
  import_id  = "esd-policy-${planned.domain_name}"
  offer_only = true
}

lookup "aws_opensearch_domain_saml_options" {
  import_id  = planned.domain_name
  offer_only = true
}
