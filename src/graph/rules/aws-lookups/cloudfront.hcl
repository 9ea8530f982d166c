# An alias belongs to one distribution in all of CloudFront.
lookup "aws_cloudfront_distribution" {
  when = length(coalesce(planned.aliases, [])) > 0
  list {}
  match  = length(setintersection(coalesce(found.aliases, []), planned.aliases)) > 0
  unique = true
  ready  = planned.wait_for_deployment == false || found.status == "Deployed"
}

lookup "aws_cloudfront_distribution" {
  ready = planned.wait_for_deployment == false || found.status == "Deployed"
}

lookup "aws_cloudfront_monitoring_subscription" {
  import_id  = planned.distribution_id
  offer_only = true
}

lookup "aws_cloudfront_realtime_log_config" {
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id  = "arn:${data.aws_partition.this.partition}:cloudfront::${data.aws_caller_identity.this.account_id}:realtime-log-config/${planned.name}"
  offer_only = true
}

lookup "aws_cloudfront_origin_access_identity" {
  data "aws_cloudfront_origin_access_identities" "commented" {
    comments = compact([planned.comment])
  }
  import_ids = data.aws_cloudfront_origin_access_identities.commented.ids
  offer_only = true
}

# The data sources below fail where they find nothing.
lookup "aws_cloudfront_cache_policy" {
  data "aws_cloudfront_cache_policy" "named" {
    name = planned.name
  }
  import_id  = data.aws_cloudfront_cache_policy.named.id
  offer_only = true
}

lookup "aws_cloudfront_origin_request_policy" {
  data "aws_cloudfront_origin_request_policy" "named" {
    name = planned.name
  }
  import_id  = data.aws_cloudfront_origin_request_policy.named.id
  offer_only = true
}

lookup "aws_cloudfront_response_headers_policy" {
  data "aws_cloudfront_response_headers_policy" "named" {
    name = planned.name
  }
  import_id  = data.aws_cloudfront_response_headers_policy.named.id
  offer_only = true
}
