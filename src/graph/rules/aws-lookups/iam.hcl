# A role with a name has an identity. For a generated name, asking for names spares a read of every role.
lookup "aws_iam_role" {
  when = planned.name == null
  data "aws_iam_roles" "named" {
    name_regex  = "^\\Q${coalesce(planned.name_prefix, "terraform-")}\\E"
    path_prefix = planned.path
  }
  import_ids = data.aws_iam_roles.named.names
}

# A service has one such role for each suffix, and only the service knows how its name begins.
lookup "aws_iam_service_linked_role" {
  data "aws_iam_roles" "linked" {
    path_prefix = "/aws-service-role/${planned.aws_service_name}/"
  }
  import_ids = data.aws_iam_roles.linked.arns
  match      = coalesce(found.custom_suffix, "/") == coalesce(planned.custom_suffix, "/")
  unique     = true
}

lookup "aws_iam_policy" {
  when = planned.name != null
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id = "arn:${data.aws_partition.this.partition}:iam::${data.aws_caller_identity.this.account_id}:policy${planned.path}${planned.name}"
}

lookup "aws_iam_policy" {
  when = planned.name == null
  list {
    path_prefix = planned.path
  }
  match = startswith(found.name, coalesce(planned.name_prefix, "terraform-"))
}

# Profiles can be listed only by role, and the role is added by a second call. So one that was cut off is not found.
lookup "aws_iam_instance_profile" {
  when = planned.name == null && planned.role != null
  data "aws_iam_instance_profiles" "of_role" {
    role_name = planned.role
  }
  import_ids = data.aws_iam_instance_profiles.of_role.names
  offer_only = true
}

lookup "aws_iam_group" {
  import_id = planned.name
}

# PutRolePolicy, PutUserPolicy and PutGroupPolicy overwrite the inline policy of the same name.
lookup "aws_iam_role_policy" {
  when   = planned.name != null
  repeat = true
}

lookup "aws_iam_role_policy" {
  when = planned.name == null
  list {
    role_name = planned.role
  }
  match = startswith(found.name, coalesce(planned.name_prefix, "terraform-"))
}

lookup "aws_iam_user_policy" {
  when      = planned.name != null
  repeat    = true
  import_id = "${planned.user}:${planned.name}"
}

lookup "aws_iam_group_policy" {
  when      = planned.name != null
  repeat    = true
  import_id = "${planned.group}:${planned.name}"
}

# Attaching a policy that is attached, or adding a member to its group, changes nothing.
lookup "aws_iam_role_policy_attachment" {
  repeat = true
}

lookup "aws_iam_user_policy_attachment" {
  repeat = true
}

lookup "aws_iam_group_policy_attachment" {
  repeat = true
}

lookup "aws_iam_policy_attachment" {
  repeat = true
  read   = { id = planned.name }
  match  = anytrue([for kind in ["roles", "users", "groups"] : try(length(setintersection(found[kind], planned[kind])) > 0, false)])
}

lookup "aws_iam_group_membership" {
  repeat = true
  read   = { id = planned.name }
  match  = try(length(setintersection(found.users, planned.users)) > 0, false)
}

lookup "aws_iam_user_group_membership" {
  repeat    = true
  import_id = join("/", concat([planned.user], sort(planned.groups)))
  match     = try(length(found.groups) > 0, false)
}

# These make nothing: each brings a list of policies to what is planned.
lookup "aws_iam_role_policies_exclusive" {
  repeat    = true
  import_id = planned.role_name
}

lookup "aws_iam_role_policy_attachments_exclusive" {
  repeat    = true
  import_id = planned.role_name
}

lookup "aws_iam_user_policies_exclusive" {
  repeat    = true
  import_id = planned.user_name
}

lookup "aws_iam_user_policy_attachments_exclusive" {
  repeat    = true
  import_id = planned.user_name
}

lookup "aws_iam_group_policies_exclusive" {
  repeat    = true
  import_id = planned.group_name
}

lookup "aws_iam_group_policy_attachments_exclusive" {
  repeat    = true
  import_id = planned.group_name
}

# Only the create returns the secret of a key, the password of a profile or the seed of a device.
lookup "aws_iam_access_key" {
  data "aws_iam_access_keys" "of_user" {
    user = planned.user
  }
  import_ids = coalesce(data.aws_iam_access_keys.of_user.access_keys, [])[*].access_key_id
  replace    = true
}

lookup "aws_iam_user_login_profile" {
  import_id = planned.user
  replace   = true
}

lookup "aws_iam_virtual_mfa_device" {
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id  = "arn:${data.aws_partition.this.partition}:iam::${data.aws_caller_identity.this.account_id}:mfa${planned.path}${planned.virtual_mfa_device_name}"
  replace    = true
  offer_only = true
}

lookup "aws_iam_user_ssh_key" {
  id_form    = "USER:SSH_PUBLIC_KEY_ID:ENCODING"
  offer_only = true
}

lookup "aws_iam_openid_connect_provider" {
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id = "arn:${data.aws_partition.this.partition}:iam::${data.aws_caller_identity.this.account_id}:oidc-provider/${trimprefix(planned.url, "https://")}"
}

lookup "aws_iam_saml_provider" {
  data "aws_caller_identity" "this" {}
  data "aws_partition" "this" {}
  import_id = "arn:${data.aws_partition.this.partition}:iam::${data.aws_caller_identity.this.account_id}:saml-provider/${planned.name}"
}

# A read gives the account's alias, whichever one was asked for.
lookup "aws_iam_account_alias" {
  import_id = planned.account_alias
  match     = found.account_alias == planned.account_alias
}

lookup "aws_iam_account_password_policy" {
  repeat    = true
  import_id = "iam-account-password-policy"
}
