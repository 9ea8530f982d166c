# A cluster that is being created has no endpoint yet.
lookup "aws_redshift_cluster" {
  import_id  = planned.cluster_identifier
  ready      = found.endpoint != null && found.endpoint != ""
  offer_only = true
}

lookup "aws_redshift_subnet_group" {
  import_id = planned.name
}

lookup "aws_redshift_parameter_group" {
  import_id = planned.name
}

lookup "aws_redshift_snapshot_copy_grant" {
  import_id = planned.snapshot_copy_grant_name
}

lookup "aws_redshift_logging" {
  import_id  = planned.cluster_identifier
  offer_only = true
}

lookup "aws_redshift_cluster_iam_roles" {
  import_id  = planned.cluster_identifier
  offer_only = true
}

lookup "aws_redshift_endpoint_access" {
  import_id  = planned.endpoint_name
  offer_only = true
}

lookup "aws_redshift_snapshot_schedule" {
  when       = planned.identifier != null
  import_id  = planned.identifier
  offer_only = true
}

lookup "aws_redshift_snapshot_schedule_association" {
  import_id  = "${planned.cluster_identifier}/${planned.schedule_identifier}"
  offer_only = true
}
