provider "aws" {
  region = "eu-west-1"
}

locals {
  role    = "arn:aws:iam::123456789012:role/kubernetes"
  subnets = ["subnet-11111111", "subnet-22222222"]
}

# moto cannot delete it in less than 30 seconds.
resource "aws_eks_cluster" "this" {
  name     = "shop"
  role_arn = local.role

  vpc_config {
    subnet_ids = local.subnets
  }
}

resource "aws_eks_node_group" "this" {
  for_each = { named = { name = "named", prefix = null }, prefixed = { name = null, prefix = "prefixed-" } }

  cluster_name           = aws_eks_cluster.this.name
  node_group_name        = each.value.name
  node_group_name_prefix = each.value.prefix
  node_role_arn          = local.role
  subnet_ids             = local.subnets

  # moto gives this key to every group that has none.
  remote_access {
    ec2_ssh_key = "eksKeypair"
  }

  scaling_config {
    desired_size = 1
    min_size     = 1
    max_size     = 2
  }
}

resource "aws_eks_fargate_profile" "this" {
  cluster_name           = aws_eks_cluster.this.name
  fargate_profile_name   = "jobs"
  pod_execution_role_arn = local.role
  subnet_ids             = local.subnets

  selector {
    namespace = "jobs"
  }
}
