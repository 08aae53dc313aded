package dev.weir.recipes;

import org.springframework.context.annotation.Bean;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;

/** Spring Security's accounts: every name has the password "right". */
public class Users {
  @Bean
  PasswordEncoder cheapestEncoder() {
    return new BCryptPasswordEncoder(4);
  }

  @Bean
  UserDetailsService everyone(PasswordEncoder encoder) {
    String password = encoder.encode("right");
    return name -> User.withUsername(name).password(password).build();
  }
}
