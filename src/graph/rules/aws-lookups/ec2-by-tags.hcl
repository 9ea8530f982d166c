# The EC2 types that the provider can neither list nor name in advance. Those that have tags are found through the
# Resource Groups Tagging API. That is an index which follows EC2 with a delay, so "not there" is believed only late.

# AWS and moto name this type differently, so all of EC2 is asked for these tags, and the id picks the flow logs out.
lookup "aws_flow_log" {
  when = try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "found" {
    resource_type_filters = ["ec2"]
    dynamic "tag_filter" {
      for_each = planned.tags_all
      content {
        key    = tag_filter.key
        values = compact([tag_filter.value])
      }
    }
  }
  import_ids   = flatten([for it in data.aws_resourcegroupstaggingapi_resources.found.resource_tag_mapping_list : regexall("\\bfl-[0-9a-f]+$", it.resource_arn)])
  shows_within = "2m"
}

lookup "aws_ec2_transit_gateway" {
  when = try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "found" {
    resource_type_filters = ["ec2:transit-gateway"]
    dynamic "tag_filter" {
      for_each = planned.tags_all
      content {
        key    = tag_filter.key
        values = compact([tag_filter.value])
      }
    }
  }
  import_ids   = flatten([for it in data.aws_resourcegroupstaggingapi_resources.found.resource_tag_mapping_list : regexall("\\btgw-[0-9a-f]+$", it.resource_arn)])
  shows_within = "2m"
}

lookup "aws_vpn_connection" {
  when = try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "found" {
    resource_type_filters = ["ec2:vpn-connection"]
    dynamic "tag_filter" {
      for_each = planned.tags_all
      content {
        key    = tag_filter.key
        values = compact([tag_filter.value])
      }
    }
  }
  import_ids   = flatten([for it in data.aws_resourcegroupstaggingapi_resources.found.resource_tag_mapping_list : regexall("\\bvpn-[0-9a-f]+$", it.resource_arn)])
  shows_within = "2m"
}

lookup "aws_vpn_gateway" {
  when = try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "found" {
    resource_type_filters = ["ec2:vpn-gateway"]
    dynamic "tag_filter" {
      for_each = planned.tags_all
      content {
        key    = tag_filter.key
        values = compact([tag_filter.value])
      }
    }
  }
  import_ids = flatten([for it in data.aws_resourcegroupstaggingapi_resources.found.resource_tag_mapping_list : regexall("\\bvgw-[0-9a-f]+$", it.resource_arn)])
  offer_only = true
}

lookup "aws_vpc_dhcp_options" {
  when = try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "found" {
    resource_type_filters = ["ec2:dhcp-options"]
    dynamic "tag_filter" {
      for_each = planned.tags_all
      content {
        key    = tag_filter.key
        values = compact([tag_filter.value])
      }
    }
  }
  import_ids = flatten([for it in data.aws_resourcegroupstaggingapi_resources.found.resource_tag_mapping_list : regexall("\\bdopt-[0-9a-f]+$", it.resource_arn)])
  offer_only = true
}

lookup "aws_egress_only_internet_gateway" {
  when = try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "found" {
    resource_type_filters = ["ec2:egress-only-internet-gateway"]
    dynamic "tag_filter" {
      for_each = planned.tags_all
      content {
        key    = tag_filter.key
        values = compact([tag_filter.value])
      }
    }
  }
  import_ids = flatten([for it in data.aws_resourcegroupstaggingapi_resources.found.resource_tag_mapping_list : regexall("\\beigw-[0-9a-f]+$", it.resource_arn)])
  offer_only = true
}

lookup "aws_vpc_endpoint_service" {
  when = try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "found" {
    resource_type_filters = ["ec2:vpc-endpoint-service"]
    dynamic "tag_filter" {
      for_each = planned.tags_all
      content {
        key    = tag_filter.key
        values = compact([tag_filter.value])
      }
    }
  }
  import_ids = flatten([for it in data.aws_resourcegroupstaggingapi_resources.found.resource_tag_mapping_list : regexall("\\bvpce-svc-[0-9a-f]+$", it.resource_arn)])
  offer_only = true
}
