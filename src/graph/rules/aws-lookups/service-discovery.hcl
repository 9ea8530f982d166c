# RegisterInstance updates the instance of the same id.
lookup "aws_service_discovery_instance" {
  import_id = "${planned.service_id}/${planned.instance_id}"
  repeat    = true
}

# The data sources below fail where they find nothing.
lookup "aws_service_discovery_http_namespace" {
  data "aws_service_discovery_http_namespace" "named" {
    name = planned.name
  }
  import_id  = data.aws_service_discovery_http_namespace.named.id
  offer_only = true
}

lookup "aws_service_discovery_private_dns_namespace" {
  data "aws_service_discovery_dns_namespace" "named" {
    name = planned.name
    type = "DNS_PRIVATE"
  }
  import_id  = "${data.aws_service_discovery_dns_namespace.named.id}:${planned.vpc}"
  id_form    = "ID:VPC_ID"
  offer_only = true
}

lookup "aws_service_discovery_public_dns_namespace" {
  data "aws_service_discovery_dns_namespace" "named" {
    name = planned.name
    type = "DNS_PUBLIC"
  }
  import_id  = data.aws_service_discovery_dns_namespace.named.id
  offer_only = true
}

lookup "aws_service_discovery_service" {
  data "aws_service_discovery_service" "named" {
    name         = planned.name
    namespace_id = coalesce(planned.namespace_id, one(planned.dns_config[*].namespace_id))
  }
  import_id  = data.aws_service_discovery_service.named.id
  offer_only = true
}
