# A bucket has one of each of these settings, and its put overwrites what is there.
lookup "aws_s3_bucket_acl" {
  repeat = true
}

lookup "aws_s3_bucket_cors_configuration" {
  repeat = true
}

lookup "aws_s3_bucket_lifecycle_configuration" {
  repeat = true
}

lookup "aws_s3_bucket_logging" {
  repeat = true
}

lookup "aws_s3_bucket_notification" {
  repeat = true
}

lookup "aws_s3_bucket_ownership_controls" {
  repeat = true
}

lookup "aws_s3_bucket_policy" {
  repeat = true
}

lookup "aws_s3_bucket_public_access_block" {
  repeat = true
}

lookup "aws_s3_bucket_server_side_encryption_configuration" {
  repeat = true
}

lookup "aws_s3_bucket_versioning" {
  repeat = true
}

lookup "aws_s3_bucket_website_configuration" {
  repeat = true
}

lookup "aws_s3_bucket_accelerate_configuration" {
  repeat    = true
  import_id = planned.bucket
}

lookup "aws_s3_bucket_object_lock_configuration" {
  repeat    = true
  import_id = planned.bucket
}

lookup "aws_s3_bucket_replication_configuration" {
  repeat    = true
  import_id = planned.bucket
}

lookup "aws_s3_bucket_request_payment_configuration" {
  import_id  = planned.bucket
  offer_only = true
}

# These are put under a name of the user's choice.
lookup "aws_s3_bucket_inventory" {
  repeat    = true
  import_id = "${planned.bucket}:${planned.name}"
}

lookup "aws_s3_bucket_analytics_configuration" {
  import_id  = "${planned.bucket}:${planned.name}"
  offer_only = true
}

lookup "aws_s3_bucket_intelligent_tiering_configuration" {
  import_id  = "${planned.bucket}:${planned.name}"
  offer_only = true
}

lookup "aws_s3_bucket_metric" {
  import_id  = "${planned.bucket}:${planned.name}"
  offer_only = true
}

# No read returns an object's content, so one that was found would be uploaded again all the same.
lookup "aws_s3_object" {
  repeat = true
}

lookup "aws_s3_bucket_object" {
  repeat = true
}

lookup "aws_s3_object_copy" {
  repeat = true
  read   = { id = "${planned.bucket}/${planned.key}" }
}

lookup "aws_s3_account_public_access_block" {
  data "aws_caller_identity" "this" {}
  repeat    = true
  import_id = coalesce(planned.account_id, data.aws_caller_identity.this.account_id)
}

# An access point on an outpost names its bucket by ARN, and is imported otherwise.
lookup "aws_s3_access_point" {
  when = !startswith(planned.bucket, "arn:")
  data "aws_caller_identity" "this" {}
  import_id  = "${coalesce(planned.account_id, data.aws_caller_identity.this.account_id)}:${planned.name}"
  offer_only = true
}

lookup "aws_s3control_access_point_policy" {
  import_id  = planned.access_point_arn
  offer_only = true
}
