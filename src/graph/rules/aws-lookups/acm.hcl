# No data source lists certificates, but the call that makes one also tags it. The tagging API lags behind.
# The records for DNS validation come a moment after the certificate.
lookup "aws_acm_certificate" {
  when = try(length(planned.tags_all), 0) > 0
  data "aws_resourcegroupstaggingapi_resources" "tagged" {
    resource_type_filters = ["acm"]
    dynamic "tag_filter" {
      for_each = planned.tags_all
      content {
        key    = tag_filter.key
        values = compact([tag_filter.value])
      }
    }
  }
  import_ids   = [for it in data.aws_resourcegroupstaggingapi_resources.tagged.resource_tag_mapping_list : it.resource_arn if strcontains(it.resource_arn, ":certificate/")]
  ready        = planned.validation_method != "DNS" || try(length(found.domain_validation_options) > 0, false)
  shows_within = "2m"
}

# This data source fails where the domain has no certificate.
lookup "aws_acm_certificate" {
  when = planned.domain_name != null
  data "aws_acm_certificate" "latest" {
    domain      = planned.domain_name
    statuses    = ["PENDING_VALIDATION", "ISSUED"]
    key_types   = [coalesce(planned.key_algorithm, "RSA_2048")]
    most_recent = true
  }
  import_ids = [data.aws_acm_certificate.latest.arn]
  offer_only = true
}

# The create only waits.
lookup "aws_acm_certificate_validation" {
  repeat = true
  read   = { id = planned.certificate_arn }
}
