lookup "aws_docdb_cluster" {
  when       = planned.cluster_identifier != null
  import_id  = planned.cluster_identifier
  offer_only = true
}

# An instance that is being created has no endpoint yet.
lookup "aws_docdb_cluster_instance" {
  when       = planned.identifier != null
  import_id  = planned.identifier
  ready      = found.endpoint != null && found.endpoint != ""
  offer_only = true
}

lookup "aws_docdb_cluster_parameter_group" {
  when      = planned.name != null
  import_id = planned.name
}

lookup "aws_docdb_subnet_group" {
  when      = planned.name != null
  import_id = planned.name
}
