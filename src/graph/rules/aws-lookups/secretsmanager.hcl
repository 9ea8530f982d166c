# An import by name would keep the name as the id, where the create keeps the ARN. The filter takes names that
# begin so, and ListSecrets may be five minutes behind.
lookup "aws_secretsmanager_secret" {
  when = planned.name != null
  data "aws_secretsmanager_secrets" "named" {
    filter {
      name   = "name"
      values = [planned.name]
    }
  }
  import_ids   = data.aws_secretsmanager_secrets.named.arns
  match        = found.name == planned.name
  unique       = true
  shows_within = "5m"
}

lookup "aws_secretsmanager_secret" {
  when = planned.name == null
  data "aws_secretsmanager_secrets" "named" {
    filter {
      name   = "name"
      values = [coalesce(planned.name_prefix, "terraform-")]
    }
  }
  import_ids   = data.aws_secretsmanager_secrets.named.arns
  shows_within = "5m"
}

# Each create adds a version. The id keeps the secret as it was planned, by name or by ARN.
lookup "aws_secretsmanager_secret_version" {
  data "aws_secretsmanager_secret_versions" "of_secret" {
    secret_id = planned.secret_id
  }
  import_ids = [for it in coalesce(data.aws_secretsmanager_secret_versions.of_secret.versions, []) : "${planned.secret_id}|${it.version_id}"]
  id_form    = "SECRET_ID|VERSION_ID"
}

lookup "aws_secretsmanager_secret_policy" {
  repeat = true
}

# A read also answers for a secret that is not rotated. A repeat would rotate the secret once more.
lookup "aws_secretsmanager_secret_rotation" {
  match = found.rotation_enabled
}
