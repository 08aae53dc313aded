dev.weir.jaxrs.WeirFeature
