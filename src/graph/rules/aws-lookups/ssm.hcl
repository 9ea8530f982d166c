# Without "overwrite" the create refuses a name that is taken, and the parameter's identity serves.
lookup "aws_ssm_parameter" {
  when   = planned.overwrite == true
  repeat = true
}

lookup "aws_ssm_document" {
  ready = found.status == "Active"
}

lookup "aws_ssm_maintenance_window" {
  data "aws_ssm_maintenance_windows" "named" {
    filter {
      name   = "Name"
      values = [planned.name]
    }
  }
  import_ids = data.aws_ssm_maintenance_windows.named.ids
}

lookup "aws_ssm_patch_baseline" {
  data "aws_ssm_patch_baselines" "named" {
    filter {
      key    = "NAME_PREFIX"
      values = [planned.name]
    }
  }
  import_ids = coalesce(data.aws_ssm_patch_baselines.named.baseline_identities, [])[*].baseline_id
  offer_only = true
}

lookup "aws_ssm_maintenance_window_target" {
  id_form    = "WINDOW_ID/TARGET_ID"
  offer_only = true
}

lookup "aws_ssm_maintenance_window_task" {
  id_form    = "WINDOW_ID/TASK_ID"
  offer_only = true
}

lookup "aws_ssm_service_setting" {
  import_id  = planned.setting_id
  offer_only = true
}
