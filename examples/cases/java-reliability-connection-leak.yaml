version: 1
origin: model-written
bugs:
  - at:
      - src/main/java/com/example/reports/ReportDao.java:27
    description: >-
      The connection is opened outside try-with-resources and never closed, so each call leaks one until the pool is
      exhausted and all queries hang.
patch: |
  diff --git a/src/main/java/com/example/reports/ReportDao.java b/src/main/java/com/example/reports/ReportDao.java
  --- a/src/main/java/com/example/reports/ReportDao.java
  +++ b/src/main/java/com/example/reports/ReportDao.java
  @@ -4,6 +4,7 @@
   import java.sql.PreparedStatement;
   import java.sql.ResultSet;
   import java.sql.SQLException;
  +import java.util.Optional;
   import javax.sql.DataSource;

   public class ReportDao {
  @@ -21,4 +22,14 @@
               return rows.getInt(1);
           }
       }
  +
  +    public Optional<String> title(long id) throws SQLException {
  +        Connection connection = pool.getConnection();
  +        try (PreparedStatement statement = connection.prepareStatement("SELECT title FROM reports WHERE id = ?")) {
  +            statement.setLong(1, id);
  +            try (ResultSet rows = statement.executeQuery()) {
  +                return rows.next() ? Optional.ofNullable(rows.getString("title")) : Optional.empty();
  +            }
  +        }
  +    }
   }
files:
  src/main/java/com/example/reports/ReportDao.java: |
    package com.example.reports;

    import java.sql.Connection;
    import java.sql.PreparedStatement;
    import java.sql.ResultSet;
    import java.sql.SQLException;
    import javax.sql.DataSource;

    public class ReportDao {
        private final DataSource pool;

        public ReportDao(DataSource pool) {
            this.pool = pool;
        }

        public int count() throws SQLException {
            try (Connection connection = pool.getConnection();
                 PreparedStatement statement = connection.prepareStatement("SELECT count(*) FROM reports");
                 ResultSet rows = statement.executeQuery()) {
                rows.next();
                return rows.getInt(1);
            }
        }
    }
