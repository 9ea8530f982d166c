# A repository or a registry has one of each of these five, and each call overwrites it.
lookup "aws_ecr_lifecycle_policy" {
  repeat = true
}

lookup "aws_ecr_repository_policy" {
  repeat = true
}

lookup "aws_ecr_registry_policy" {
  data "aws_caller_identity" "this" {}
  import_id = data.aws_caller_identity.this.account_id
  repeat    = true
}

lookup "aws_ecr_registry_scanning_configuration" {
  data "aws_caller_identity" "this" {}
  import_id = data.aws_caller_identity.this.account_id
  repeat    = true
}

lookup "aws_ecr_replication_configuration" {
  data "aws_caller_identity" "this" {}
  import_id = data.aws_caller_identity.this.account_id
  repeat    = true
}

lookup "aws_ecr_pull_through_cache_rule" {
  import_id  = planned.ecr_repository_prefix
  offer_only = true
}

lookup "aws_ecr_repository_creation_template" {
  import_id  = planned.prefix
  offer_only = true
}

lookup "aws_ecrpublic_repository" {
  import_id  = planned.repository_name
  offer_only = true
}

lookup "aws_ecrpublic_repository_policy" {
  import_id  = planned.repository_name
  offer_only = true
}
