# Zones_Delete takes every record of the zone with it:
# https://learn.microsoft.com/en-ie/dotnet/api/azure.resourcemanager.dns.dnszoneresource.delete
# An NS record has no rule, since a delegation can block the delete of the zone that it points to.
cascade {
  child     = "azurerm_dns_a_record"
  container = "azurerm_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_dns_aaaa_record"
  container = "azurerm_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_dns_caa_record"
  container = "azurerm_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_dns_cname_record"
  container = "azurerm_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_dns_mx_record"
  container = "azurerm_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_dns_ptr_record"
  container = "azurerm_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_dns_srv_record"
  container = "azurerm_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_dns_txt_record"
  container = "azurerm_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

# So does deleting a private zone. Its virtual network links must go first, so they have no rule:
# https://learn.microsoft.com/en-us/powershell/module/az.privatedns/remove-azprivatednszone
cascade {
  child     = "azurerm_private_dns_a_record"
  container = "azurerm_private_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_private_dns_aaaa_record"
  container = "azurerm_private_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_private_dns_cname_record"
  container = "azurerm_private_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_private_dns_mx_record"
  container = "azurerm_private_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_private_dns_ptr_record"
  container = "azurerm_private_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_private_dns_srv_record"
  container = "azurerm_private_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

cascade {
  child     = "azurerm_private_dns_txt_record"
  container = "azurerm_private_dns_zone"
  match     = { zone_name = "name", resource_group_name = "resource_group_name" }
}

# The same, for versions of the provider in which a private record gives its zone by id.
cascade {
  child     = "azurerm_private_dns_a_record"
  container = "azurerm_private_dns_zone"
  match     = { private_dns_zone_id = "id" }
}

cascade {
  child     = "azurerm_private_dns_aaaa_record"
  container = "azurerm_private_dns_zone"
  match     = { private_dns_zone_id = "id" }
}

cascade {
  child     = "azurerm_private_dns_cname_record"
  container = "azurerm_private_dns_zone"
  match     = { private_dns_zone_id = "id" }
}

cascade {
  child     = "azurerm_private_dns_mx_record"
  container = "azurerm_private_dns_zone"
  match     = { private_dns_zone_id = "id" }
}

cascade {
  child     = "azurerm_private_dns_ptr_record"
  container = "azurerm_private_dns_zone"
  match     = { private_dns_zone_id = "id" }
}

cascade {
  child     = "azurerm_private_dns_srv_record"
  container = "azurerm_private_dns_zone"
  match     = { private_dns_zone_id = "id" }
}

cascade {
  child     = "azurerm_private_dns_txt_record"
  container = "azurerm_private_dns_zone"
  match     = { private_dns_zone_id = "id" }
}
