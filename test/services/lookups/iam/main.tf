provider "aws" {
  region = "eu-west-1"
}

locals {
  trust = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "sts:AssumeRole", Principal = { Service = "ec2.amazonaws.com" } }]
  })
  policy = jsonencode({
    Version   = "2012-10-17"
    Statement = [{ Effect = "Allow", Action = "s3:ListAllMyBuckets", Resource = "*" }]
  })
}

resource "aws_iam_role" "named" {
  name               = "named"
  assume_role_policy = local.trust
}

resource "aws_iam_role" "prefixed" {
  count = 2

  name_prefix        = "a+b.c-"
  path               = "/team/"
  assume_role_policy = local.trust
}

resource "aws_iam_service_linked_role" "this" {
  for_each = { plain = null, suffixed = "blue" }

  aws_service_name = "autoscaling.amazonaws.com"
  custom_suffix    = each.value
}

resource "aws_iam_policy" "named" {
  name   = "named"
  path   = "/team/"
  policy = local.policy
}

resource "aws_iam_policy" "prefixed" {
  name_prefix = "prefixed-"
  policy      = local.policy
  tags        = { Name = "prefixed" }
}

resource "aws_iam_policy" "exclusive" {
  policy = local.policy
  tags   = { Name = "exclusive" }
}

resource "aws_iam_user" "this" {
  for_each = toset(["ada", "bare"])

  name = each.key
}

resource "aws_iam_group" "this" {
  for_each = toset(["staff", "bare"])

  name = each.key
}

resource "aws_iam_instance_profile" "this" {
  name = "named"
  role = aws_iam_role.named.name
}

resource "aws_iam_role_policy" "this" {
  for_each = { named = { name = "inline" }, prefixed = { prefix = "inline-" }, generated = {} }

  role        = aws_iam_role.named.name
  name        = try(each.value.name, null)
  name_prefix = try(each.value.prefix, null)
  policy      = local.policy
}

resource "aws_iam_user_policy" "this" {
  user   = aws_iam_user.this["ada"].name
  name   = "inline"
  policy = local.policy
}

resource "aws_iam_group_policy" "this" {
  group  = aws_iam_group.this["staff"].name
  name   = "inline"
  policy = local.policy
}

resource "aws_iam_role_policy_attachment" "this" {
  role       = aws_iam_role.named.name
  policy_arn = aws_iam_policy.named.arn
}

resource "aws_iam_user_policy_attachment" "this" {
  user       = aws_iam_user.this["ada"].name
  policy_arn = aws_iam_policy.named.arn
}

resource "aws_iam_group_policy_attachment" "this" {
  group      = aws_iam_group.this["staff"].name
  policy_arn = aws_iam_policy.named.arn
}

resource "aws_iam_policy_attachment" "this" {
  name       = "exclusive"
  roles      = [aws_iam_role.named.name]
  policy_arn = aws_iam_policy.exclusive.arn
}

resource "aws_iam_group_membership" "this" {
  name  = "staff"
  group = aws_iam_group.this["staff"].name
  users = [aws_iam_user.this["ada"].name]
}

resource "aws_iam_user_group_membership" "this" {
  user   = aws_iam_user.this["bare"].name
  groups = [aws_iam_group.this["bare"].name]
}

resource "aws_iam_role_policies_exclusive" "this" {
  role_name    = aws_iam_role.prefixed[0].name
  policy_names = []
}

resource "aws_iam_role_policy_attachments_exclusive" "this" {
  role_name   = aws_iam_role.prefixed[0].name
  policy_arns = []
}

resource "aws_iam_user_policies_exclusive" "this" {
  user_name    = aws_iam_user.this["bare"].name
  policy_names = []
}

resource "aws_iam_user_policy_attachments_exclusive" "this" {
  user_name   = aws_iam_user.this["bare"].name
  policy_arns = []
}

resource "aws_iam_group_policies_exclusive" "this" {
  group_name   = aws_iam_group.this["bare"].name
  policy_names = []
}

resource "aws_iam_group_policy_attachments_exclusive" "this" {
  group_name  = aws_iam_group.this["bare"].name
  policy_arns = []
}

resource "aws_iam_access_key" "this" {
  user = aws_iam_user.this["ada"].name
}

resource "aws_iam_user_login_profile" "this" {
  user = aws_iam_user.this["ada"].name
}

resource "aws_iam_openid_connect_provider" "this" {
  url             = "https://oidc.example.com/id/1"
  client_id_list  = ["sts.amazonaws.com"]
  thumbprint_list = ["0123456789012345678901234567890123456789"]
}

resource "aws_iam_saml_provider" "this" {
  name                   = "staff"
  saml_metadata_document = format("<EntityDescriptor>%1000s</EntityDescriptor>", "")
}

resource "aws_iam_account_alias" "this" {
  account_alias = "parcels"
}

resource "aws_iam_account_password_policy" "this" {
  minimum_password_length = 14
}
