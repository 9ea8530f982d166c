# Each create here waits until its object is active, and fails if that does not come about.
lookup "aws_eks_cluster" {
  ready   = !contains(["CREATING", "PENDING"], found.status)
  replace = found.status == "FAILED"
}

lookup "aws_eks_node_group" {
  when    = planned.node_group_name != null
  ready   = found.status != "CREATING"
  replace = found.status == "CREATE_FAILED"
  id_form = "CLUSTER_NAME:NODE_GROUP_NAME"
}

lookup "aws_eks_node_group" {
  when = planned.node_group_name == null
  data "aws_eks_node_groups" "of_cluster" {
    cluster_name = planned.cluster_name
  }
  import_ids = [for name in coalesce(data.aws_eks_node_groups.of_cluster.names, []) : "${planned.cluster_name}:${name}"]
  ready      = found.status != "CREATING"
  replace    = found.status == "CREATE_FAILED"
}

lookup "aws_eks_fargate_profile" {
  ready   = found.status != "CREATING"
  replace = found.status == "CREATE_FAILED"
}

lookup "aws_eks_identity_provider_config" {
  import_id  = "${planned.cluster_name}:${planned.oidc[0].identity_provider_config_name}"
  offer_only = true
}

lookup "aws_eks_pod_identity_association" {
  id_form    = "CLUSTER_NAME,ASSOCIATION_ID"
  offer_only = true
}
